package confine

import (
	"fmt"
	"math"
	"os"
	"os/signal"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Shield protects the process that [Enter] led to from the commands that it will run.
func Shield(handles Handles) error {
	// This comes first, since it reaches the other threads with a signal.
	if err := hideCapability(); err != nil {
		return fmt.Errorf("hide the guest's capability (was it built with CGO_ENABLED=0?): %w", err)
	}
	if err := ShieldProcess(); err != nil {
		return err
	}
	go answerMemfdCalls(handles.MemfdCalls, handles.Memfds)
	return nil
}

// ShieldProcess is the part of [Shield] that also holds against root in a container, which lacks
// the capability to trace.
func ShieldProcess() error {
	// Closes /proc/1/fd, /proc/1/mem and the like.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("become undumpable: %w", err)
	}
	// Covers the handles, and anything that leaked from whatever started inquest.
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("keep descriptors from commands: %w", err)
	}
	if err := ignoreSignals(); err != nil {
		return fmt.Errorf("ignore signals: %w", err)
	}
	return nil
}

// ignoreSignals goes behind the Go runtime's back for two reasons. With signal.Ignore the
// runtime would still crash on a SIGSEGV sent by sigqueue, and children would inherit the
// ignoring, whereas it resets in each child every signal that it believes it handles.
func ignoreSignals() error {
	// These are the signals that the runtime may not yet believe it handles.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGCONT)
	const lastSignal, maskBytes, sigIgn = 64, 8, 1
	action := struct{ handler, flags, restorer, mask uint64 }{handler: sigIgn}
	for number := unix.Signal(1); number <= lastSignal; number++ {
		switch number {
		case unix.SIGKILL, unix.SIGSTOP: // The kernel keeps these from process 1.
		case unix.SIGCHLD, unix.SIGURG: // Needed, and harmless when forged.
		default:
			_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(number), uintptr(unsafe.Pointer(&action)), 0, maskBytes, 0, 0)
			if errno != 0 {
				return errno
			}
		}
	}
	return nil
}
