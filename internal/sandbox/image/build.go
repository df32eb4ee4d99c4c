package image

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/inquest-eval/inquest/internal/sandbox/wire"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// MirrorVariable names the environment variable that replaces Debian's default mirror.
const MirrorVariable = "INQUEST_DEBIAN_MIRROR"

// CheckTools reports what this machine lacks to build an image.
func CheckTools() error {
	tools := []string{"mmdebstrap"}
	if os.Geteuid() != 0 {
		tools = append(tools, "newuidmap")
	}
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("%s is not installed; run `sudo apt-get install mmdebstrap uidmap debian-archive-keyring`", tool)
		}
	}
	return nil
}

// build has mmdebstrap write a tar stream, and unpacks it here. A folder that mmdebstrap wrote
// itself would belong to subordinate user ids, and its owner could not delete it.
func build(ctx context.Context, root string, progress io.Writer) error {
	if err := CheckTools(); err != nil {
		return err
	}
	fmt.Fprintln(progress, "Building the sandbox image. This happens once and takes a minute or two.")
	buildCtx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := mmdebstrap(buildCtx)
	archive, outErr := cmd.StdoutPipe()
	messages, errErr := cmd.StderrPipe()
	if err := errors.Join(outErr, errErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	lastWords := make(chan string)
	go func() { lastWords <- relay(messages, progress) }()
	unpackErr := unpack(archive, root)
	if unpackErr != nil {
		stop()
	}
	_, _ = io.Copy(io.Discard, archive) // The archive's padding, or what a failure left unread.
	said := <-lastWords
	err := cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case unpackErr != nil:
		return fmt.Errorf("unpack it into %s: %w\n%s", root, unpackErr, said)
	case err != nil:
		return fmt.Errorf("mmdebstrap failed (%w):\n%s\n%s", err, said, advice(said))
	}
	return restoreMountPoints(root)
}

// restoreMountPoints makes again what mmdebstrap removes when it empties /run.
func restoreMountPoints(root string) error {
	for _, point := range []string{sdk.SocketDir, wire.SetupDir} {
		dir := filepath.Join(root, point)
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o755)); err != nil {
			return err
		}
	}
	return nil
}

func mmdebstrap(ctx context.Context) *exec.Cmd {
	args := []string{
		"--mode=unshare", "--variant=essential", "--format=tar",
		"--include=" + strings.Join(strings.Fields(packages), ","),
		`--aptopt=Acquire::Retries "3"`,
		// The scripts travel in the environment: a subordinate user cannot read our files.
		`--essential-hook=chroot "$1" sh -ec "$BEFORE"`,
		`--customize-hook=chroot "$1" sh -ec "$AFTER"`,
		suite, "-",
	}
	if mirror := os.Getenv(MirrorVariable); mirror != "" {
		args = append(args, mirror)
	}
	cmd := exec.CommandContext(ctx, "mmdebstrap", args...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "BEFORE=" + beforeScript, "AFTER=" + afterScript}
	for _, name := range []string{"http_proxy", "https_proxy", "no_proxy"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return interrupt(cmd.Process) }
	return cmd
}

// interrupt ends a build and lets mmdebstrap remove its temporary files. On a signal it only
// waits for its worker, which as process 1 of a namespace heeds nothing but SIGKILL.
func interrupt(leader *os.Process) error {
	if err := leader.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		if pid, err := strconv.Atoi(process.Name()); err == nil && pid != leader.Pid {
			if group, err := syscall.Getpgid(pid); err == nil && group == leader.Pid {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	}
	// A worker may have started just now. The check keeps a reused id from being hit.
	time.AfterFunc(20*time.Second, func() {
		if leader.Signal(syscall.Signal(0)) == nil {
			_ = syscall.Kill(-leader.Pid, syscall.SIGKILL)
		}
	})
	return nil
}

// relay shows the steps of a build as they begin, and returns its last lines.
func relay(messages io.Reader, progress io.Writer) string {
	const kept = 15
	var last []string
	lines := bufio.NewScanner(messages)
	for lines.Scan() {
		step, ok := strings.CutPrefix(lines.Text(), "I: ")
		if ok && strings.HasSuffix(step, "...") {
			fmt.Fprintln(progress, " ", step)
		}
		last = append(last[max(0, len(last)-kept+1):], "  "+lines.Text())
	}
	_, _ = io.Copy(io.Discard, messages) // An overlong line must not block the build.
	return strings.Join(last, "\n")
}

func advice(said string) string {
	switch {
	case strings.Contains(said, "subuid"), strings.Contains(said, "subgid"):
		return "Give your user subordinate ids: sudo usermod --add-subuids 100000-165535 --add-subgids 100000-165535 $USER"
	case strings.Contains(said, "unshare"):
		return "Allow user namespaces for mmdebstrap (see docs/sandbox.md)."
	case strings.Contains(said, "NO_PUBKEY"):
		return "Install Debian's keys: sudo apt-get install debian-archive-keyring"
	default:
		return "Check that /tmp has 1.5 GB free and that Debian's mirror is reachable, or name another in $" + MirrorVariable + "."
	}
}
