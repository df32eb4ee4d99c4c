package confine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/inquest-eval/inquest/internal/sandbox/wire"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// Nest runs the guest's next stage as process 1 of new namespaces, and waits for it. A container
// without capabilities can mount nothing, but the owner of a user namespace can.
func Nest(stage ...string) error {
	ids := []syscall.SysProcIDMap{{ContainerID: wire.AgentID, HostID: wire.AgentID, Size: 1}}
	cmd := exec.Command("/proc/self/exe", stage...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, os.Stdout, os.Stderr, []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID,
		UidMappings: ids, GidMappings: ids,
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SETPCAP, unix.CAP_DAC_OVERRIDE, unix.CAP_SYS_CHROOT},
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("create a user namespace: %w", err)
	}
	return cmd.Wait()
}

// Enclose makes the image the root, laid out as bubblewrap would leave it, and lets go of all
// that Docker mounted.
func Enclose() error {
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("use the user namespace: %w", err)
	}
	if err := bind(wire.NestedRoot, wire.NestedRoot); err != nil {
		return err
	}
	if err := os.Chdir(wire.NestedRoot); err != nil {
		return err
	}
	unix.Umask(0o022)
	if err := errors.Join(mount("proc", "proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""), makeDevices("dev"), showVolumes()); err != nil {
		return err
	}
	// This stacks the old root on the new, from where it can be taken off.
	if err := unix.PivotRoot(".", "."); err != nil {
		return fmt.Errorf("change the root: %w", err)
	}
	return errors.Join(unix.Unmount(".", unix.MNT_DETACH), os.Chdir("/"))
}

func makeDevices(dev string) error {
	if err := mountTmpfs(dev, "mode=755"); err != nil {
		return err
	}
	var errs []error
	for _, name := range []string{"full", "null", "random", "tty", "urandom", "zero"} {
		node := filepath.Join(dev, name)
		errs = append(errs, os.WriteFile(node, nil, 0o644), bind("/dev/"+name, node))
	}
	for name, target := range map[string]string{
		"fd": "/proc/self/fd", "stdin": "/proc/self/fd/0", "stdout": "/proc/self/fd/1", "stderr": "/proc/self/fd/2", "ptmx": "pts/ptmx",
	} {
		errs = append(errs, os.Symlink(target, filepath.Join(dev, name)))
	}
	pts := filepath.Join(dev, "pts")
	return errors.Join(errors.Join(errs...), os.Mkdir(filepath.Join(dev, "shm"), 0o755), os.Mkdir(pts, 0o755),
		mount("devpts", pts, "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620"),
		mount("", dev, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV, ""))
}

// showVolumes binds those that the container has. Each stays as read-only as Docker made it.
func showVolumes() error {
	if err := errors.Join(mountTmpfs("."+wire.SetupDir, "mode=755"), os.Mkdir("."+wire.BaseDir, 0o755)); err != nil {
		return err
	}
	for volume, target := range map[string]string{wire.NestedBase: wire.BaseDir, wire.NestedSockets: sdk.SocketDir} {
		if err := bind(volume, "."+target); err != nil && !errors.Is(err, unix.ENOENT) {
			return err
		}
	}
	return nil
}
