package sandbox

import (
	"context"
	_ "embed" // The probe is a Bash script.
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/inquest-eval/inquest/internal/sandbox/wire"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

//go:embed probe.sh
var probe string

var (
	namespaces = []string{"user", "mnt", "pid", "net", "ipc", "uts", "cgroup"}
	// devices are harmless nodes, links into /proc, and the sandbox's own terminals and memory.
	devices = []string{"core", "fd", "full", "null", "ptmx", "pts", "random", "shm", "stderr", "stdin", "stdout", "tty", "urandom", "zero"}
	// ownFileSystems cannot be a folder of the host's disk.
	ownFileSystems = []string{"tmpfs", "overlay"}
)

// A Breach lists the lines of the contract that a sandbox does not keep.
type Breach struct {
	Lines []string
}

func (b *Breach) Error() string {
	return "the sandbox breaks its contract, so nothing will run in it: " + strings.Join(b.Lines, "; ")
}

// CheckContract looks at a fresh sandbox through an ordinary command, and returns a [*Breach]
// unless all that the command sees is as it must be.
func CheckContract(ctx context.Context, box sdk.Sandbox, spec Spec) error {
	env, err := spec.Environment()
	if err != nil {
		return err
	}
	result, err := box.Exec(ctx, sdk.Command{Script: "set -e; shopt -s nullglob\n" + probe, Timeout: time.Minute})
	if err != nil {
		// Not wrapped: a denial here is no doing of an agent's.
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("check the sandbox's contract: %s", err.Error())
	}
	sections := strings.Split(string(result.Stdout.Head), "\x00")
	if result.ExitCode != 0 || len(sections) != 8 {
		return &Breach{Lines: []string{fmt.Sprintf("the check itself failed with status %d: %s", result.ExitCode, result.Stderr.Head)}}
	}
	var breach Breach
	breach.checkStatus(sections[0])
	breach.checkMounts(sections[1], spec)
	breach.checkInterfaces(sections[2])
	for _, device := range strings.Fields(sections[3]) {
		breach.Require(slices.Contains(devices, path.Base(device)), "it has the device %s", device)
	}
	for _, entry := range strings.Fields(sections[4]) {
		breach.Require(!strings.HasSuffix(entry, ".sock") && path.Dir(entry) != wire.SetupDir, "it can see %s", entry)
	}
	breach.checkNamespaces(strings.Fields(sections[5]))
	// The fourth is the one that ls reads the list through.
	breach.Require(sections[6] == "0\n1\n2\n3\n", "commands inherit descriptors")
	breach.Require(sections[7] == strings.Join(env, "\n")+"\n", "commands inherit an environment")
	return breach.Err()
}

// Err returns the breach, or nil if it has no line.
func (b *Breach) Err() error {
	if len(b.Lines) == 0 {
		return nil
	}
	return b
}

// Require adds a line unless something is kept.
func (b *Breach) Require(kept bool, format string, args ...any) {
	if !kept {
		b.Lines = append(b.Lines, fmt.Sprintf(format, args...))
	}
}

func (b *Breach) checkStatus(text string) {
	status := map[string][]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(line, ":")
		status[name] = strings.Fields(value)
	}
	is := func(name, value string) bool { return slices.Equal(status[name], []string{value}) }
	for _, ids := range []string{"Uid", "Gid"} {
		b.Require(len(status[ids]) > 0 && !slices.Contains(status[ids], "0"), "commands run as root (%s)", ids)
	}
	for _, set := range []string{"CapInh", "CapPrm", "CapEff", "CapBnd", "CapAmb"} {
		b.Require(is(set, "0000000000000000"), "commands have capabilities (%s)", set)
	}
	b.Require(is("NoNewPrivs", "1"), "commands can gain privileges")
	b.Require(is("Seccomp", "2"), "commands have no seccomp filter")
}

func (b *Breach) checkMounts(mountinfo string, spec Spec) {
	const pointColumn, optionsColumn = 4, 5
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	readOnlyAt := map[string]bool{}
	for line := range strings.Lines(mountinfo) {
		mount, source, _ := strings.Cut(line, " - ")
		columns := strings.Split(mount, " ")
		if len(columns) <= optionsColumn {
			b.Require(false, "the mount %q cannot be read", line)
			continue
		}
		point := unescape.Replace(columns[pointColumn])
		fileSystem, _, _ := strings.Cut(source, " ")
		readOnly := slices.Contains(strings.Split(columns[optionsColumn], ","), "ro")
		readOnlyAt[point] = readOnly
		b.Require(permitsMount(spec, point, fileSystem, readOnly), "it has a mount at %s (%s, %s)", point, fileSystem, columns[optionsColumn])
	}
	b.Require(readOnlyAt["/"] || spec.Workdir != "", "its root is writable")
	for _, folder := range spec.ReadOnly {
		b.Require(readOnlyAt[path.Join(sdk.Workspace, folder)], "%s is writable", folder)
	}
}

func permitsMount(spec Spec, point, fileSystem string, readOnly bool) bool {
	switch {
	case spec.Workdir != "" && slices.Contains(wire.SystemFolders, point):
		return readOnly
	case spec.Workdir != "" && (point == "/" || point == spec.Workdir):
		return slices.Contains(ownFileSystems, fileSystem)
	case point == "/", scenario.Within(point, wire.SetupDir):
		return true // The one is checked to be read-only, and the other to be covered.
	case point == sdk.SocketDir:
		return spec.Sockets != "" && (readOnly || spec.ServesSockets)
	case scenario.Within(point, "/proc"):
		return fileSystem == "proc"
	case path.Dir(point) == "/dev" && point != "/dev/shm":
		return slices.Contains(devices, path.Base(point))
	case scenario.Within(point, sdk.Workspace), slices.Contains([]string{"/dev", "/dev/shm", "/tmp", wire.Home}, point):
		return slices.Contains(ownFileSystems, fileSystem)
	default:
		return false
	}
}

func (b *Breach) checkInterfaces(table string) {
	// A kernel with tunnel drivers puts one of each, down and unusable, in every namespace.
	harmless := []string{"lo", "tunl0", "sit0", "gre0", "gretap0", "erspan0", "ip_vti0", "ip6_vti0", "ip6tnl0", "ip6gre0"}
	for line := range strings.Lines(table) {
		if name, _, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			b.Require(slices.Contains(harmless, name), "it has the network interface %s", name)
		}
	}
}

func (b *Breach) checkNamespaces(inside []string) {
	b.Require(len(inside) == len(namespaces), "its namespaces cannot be read")
	for _, name := range namespaces {
		// A host without namespaces, such as macOS, has none to share.
		if ours, err := os.Readlink("/proc/self/ns/" + name); err == nil {
			b.Require(!slices.Contains(inside, ours), "it shares the host's %s namespace", name)
		}
	}
}
