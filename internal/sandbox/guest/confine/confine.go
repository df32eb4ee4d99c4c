// Package confine turns the guest's fresh namespaces into a sandbox, and keeps the guest out
// of reach of the commands that it runs under the same user id.
package confine

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/inquest-eval/inquest/internal/sandbox/wire"
)

// maxOpenFiles is the kernel's default ceiling, so every host allows it.
const maxOpenFiles = 4096

// Handles are descriptors that stay open across an exec, mostly for what no path leads to.
type Handles struct {
	Workspace int
	// Upper holds whatever was written to the workspace, and Base what it started with.
	Upper, Base int
	// SharedMemory is /dev/shm, and Memfds the file system behind memfd_create.
	SharedMemory, Memfds int
	// MemfdCalls delivers the calls to memfd_create.
	MemfdCalls int
}

// Enter confines the calling thread, which must then execute a program to confine the process.
func Enter(config wire.Setup) (Handles, error) {
	unix.Umask(0o022)
	handles, err := mountAll(config)
	if err != nil {
		return Handles{}, fmt.Errorf("mount the sandbox's file systems: %w", err)
	}
	if err := enterWorkspace(config); err != nil {
		return Handles{}, fmt.Errorf("enter the workspace: %w", err)
	}
	if err := limitResources(); err != nil {
		return Handles{}, fmt.Errorf("set resource limits: %w", err)
	}
	if err := dropSetupCapabilities(); err != nil {
		return Handles{}, fmt.Errorf("drop capabilities: %w", err)
	}
	if handles.MemfdCalls, err = filterSystemCalls(); err != nil {
		return Handles{}, fmt.Errorf("install the seccomp filter: %w", err)
	}
	return handles, nil
}

func limitResources() error {
	// A core limit of 1 also keeps crashes from the host's crash reporter, which 0 does not.
	for resource, wanted := range map[int]uint64{unix.RLIMIT_NOFILE: maxOpenFiles, unix.RLIMIT_CORE: 1} {
		var limit unix.Rlimit
		if err := unix.Getrlimit(resource, &limit); err != nil {
			return err
		}
		wanted = min(wanted, limit.Max)
		if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: wanted, Max: wanted}); err != nil {
			return err
		}
	}
	// A host that runs out of memory should lose a sandbox's process before any of its own.
	return os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
}
