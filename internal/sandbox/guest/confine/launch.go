package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/inquest-eval/inquest/internal/sandbox/wire"
)

// Launch executes a command as an unprivileged user. That user cannot walk to a cache below
// /root, so the paths that it needs are first mounted, in a private namespace, where it can.
func Launch(config wire.Launch) error {
	if len(config.Command) == 0 || config.ID == 0 {
		return errors.New("launch needs a command and a user other than root")
	}
	if err := UnshareMounts(); err != nil {
		return err
	}
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	// The sources may lie below the folder that is about to be covered.
	sources := map[string]*os.File{}
	for name, path := range config.Expose {
		source, err := os.OpenFile(path, unix.O_PATH, 0)
		if err != nil {
			return err
		}
		sources[name] = source
	}
	if err := mountTmpfs(wire.LaunchDir, "mode=755"); err != nil {
		return err
	}
	for name, source := range sources {
		if err := expose(source, filepath.Join(wire.LaunchDir, name)); err != nil {
			return err
		}
	}
	if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(config.ID), syscall.Setuid(config.ID)); err != nil {
		return fmt.Errorf("become user %d: %w", config.ID, err)
	}
	return fmt.Errorf("run %s as user %d: %w", config.Command[0], config.ID, syscall.Exec(config.Command[0], config.Command, nil))
}

func expose(source *os.File, target string) error {
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.Mkdir(target, 0o755)
	} else {
		err = os.WriteFile(target, nil, 0o644)
	}
	if err != nil {
		return err
	}
	return bind(fmt.Sprintf("/proc/self/fd/%d", source.Fd()), target)
}
