package bubblewrap

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/wire"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// A plan is one run of bubblewrap.
type plan struct {
	bwrap, guest string
	// standIn is the user to run bubblewrap as, or 0 for the caller.
	standIn int
	// exposed holds the host paths that the stand-in must be shown.
	exposed map[string]string
	options []string
	setup   wire.Setup
}

// newPlan asks for the namespaces, and for the capabilities in them that the guest needs to
// mount the workspace. The guest gives those up before it runs anything.
func newPlan(bwrap, guest string, standIn int) *plan {
	id := strconv.Itoa(wire.AgentID)
	return &plan{bwrap: bwrap, guest: guest, standIn: standIn, exposed: map[string]string{}, options: []string{
		"--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup",
		"--uid", id, "--gid", id, "--hostname", "sandbox",
		"--cap-add", "CAP_SYS_ADMIN", "--cap-add", "CAP_SETPCAP", "--cap-add", "CAP_DAC_OVERRIDE",
		"--as-pid-1", "--new-session", "--clearenv", "--chdir", "/",
	}}
}

func (p *plan) describe(imageRoot string, spec sandbox.Spec) {
	p.bind("--ro-bind", imageRoot, "/")
	p.options = append(p.options, "--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev", "--tmpfs", wire.SetupDir, "--dir", wire.BaseDir)
	p.bind("--ro-bind", p.guest, wire.GuestPath)
	if spec.Base != "" {
		p.bind("--ro-bind", spec.Base, wire.BaseDir)
	}
	if spec.Sockets != "" && spec.ServesSockets {
		p.bind("--bind", spec.Sockets, sdk.SocketDir)
	} else if spec.Sockets != "" {
		p.bind("--ro-bind", spec.Sockets, sdk.SocketDir)
	}
	p.setup = spec.Setup()
	if spec.Workdir != "" {
		p.options = append(p.options, "--cap-add", "CAP_SYS_CHROOT")
	}
}

func (p *plan) bind(option, source, target string) {
	if p.standIn != 0 {
		name := strconv.Itoa(len(p.exposed))
		p.exposed[name], source = source, filepath.Join(wire.LaunchDir, name)
	}
	p.options = append(p.options, option, source, target)
}

func (p *plan) command(arguments ...string) (*exec.Cmd, error) {
	argv := slices.Concat([]string{p.bwrap}, p.options, arguments)
	if p.standIn != 0 {
		launch, err := json.Marshal(wire.Launch{Expose: p.exposed, ID: p.standIn, Command: argv})
		if err != nil {
			return nil, err
		}
		argv = []string{p.guest, "launch", string(launch)}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Dir = []string{}, "/"
	// Ctrl-C is for inquest, which may still need the sandbox to end the run properly.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, nil
}
