package confine

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The structures of seccomp_unotify(2).
type (
	notification struct {
		id   uint64
		_    [24]byte
		args [6]uint64
	}
	descriptorReply struct {
		id                           uint64
		flags, source, _, childFlags uint32
	}
	errorReply struct {
		id    uint64
		_     int64
		errno int32
		_     uint32
	}
)

// answerMemfdCalls gives each caller of memfd_create a nameless file in a tmpfs. A real memfd
// is memory that shows in no process's figures, whereas a tmpfs knows what it holds.
func answerMemfdCalls(calls, tmpfs int) {
	for {
		var call notification
		err := ioctl(calls, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&call))
		if errors.Is(err, unix.EINTR) || errors.Is(err, unix.ENOENT) {
			continue
		}
		if err != nil {
			unix.Close(calls) // Callers now get ENOSYS instead of waiting.
			return
		}
		if sendFile(calls, tmpfs, call) != nil {
			// This fails only if the caller has died.
			_ = ioctl(calls, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&errorReply{id: call.id, errno: -int32(unix.ENOMEM)}))
		}
	}
}

func sendFile(calls, tmpfs int, call notification) error {
	file, err := unix.Openat(tmpfs, ".", unix.O_TMPFILE|unix.O_EXCL|unix.O_RDWR|unix.O_CLOEXEC, 0o777)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	reply := descriptorReply{id: call.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(file)}
	if call.args[1]&unix.MFD_CLOEXEC != 0 {
		reply.childFlags = unix.O_CLOEXEC
	}
	return ioctl(calls, unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&reply))
}

func ioctl(fd int, request uintptr, argument unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}
