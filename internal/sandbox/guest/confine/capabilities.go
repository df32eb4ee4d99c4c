package confine

import (
	"errors"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The guest keeps one capability in its user namespace, dormant. It lets Collect read what a
// command made unreadable. And since the kernel lets no process trace or reschedule one that
// has a capability which it lacks, it also keeps commands off the guest.
const keptCapability = 1 << unix.CAP_DAC_OVERRIDE

// dropSetupCapabilities leaves the thread with nothing but the kept capability, which is still
// ambient and so survives the next exec.
func dropSetupCapabilities() error {
	for capability := uintptr(0); ; capability++ {
		err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
		if errors.Is(err, unix.EINVAL) {
			break // Past the last one that this kernel knows.
		}
		if err != nil {
			return err
		}
	}
	return setCapabilities(syscall.RawSyscall, unix.CapUserData{Permitted: keptCapability, Inheritable: keptCapability})
}

// hideCapability turns the kept capability off on every thread, and from every future child.
func hideCapability() error {
	return setCapabilities(syscall.AllThreadsSyscall, unix.CapUserData{Permitted: keptCapability})
}

// IgnoringPermissions runs work on a thread that the modes of files do not bind.
func IgnoringPermissions(work func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := setCapabilities(syscall.RawSyscall, unix.CapUserData{Permitted: keptCapability, Effective: keptCapability}); err != nil {
		return err
	}
	workErr := work()
	if err := setCapabilities(syscall.RawSyscall, unix.CapUserData{Permitted: keptCapability}); err != nil {
		return err
	}
	return workErr
}

func setCapabilities(call func(trap, a1, a2, a3 uintptr) (r1, r2 uintptr, err syscall.Errno), low unix.CapUserData) error {
	header := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	data := &[2]unix.CapUserData{low}
	// The compiler keeps addresses valid only across a direct system call.
	var pinned runtime.Pinner
	pinned.Pin(header)
	pinned.Pin(data)
	defer pinned.Unpin()
	if _, _, errno := call(unix.SYS_CAPSET, uintptr(unsafe.Pointer(header)), uintptr(unsafe.Pointer(data)), 0); errno != 0 {
		return errno
	}
	return nil
}
