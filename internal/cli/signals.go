package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilSignalled returns a context that a signal cancels. From then on, Ctrl-C or SIGTERM ends the process at once.
func untilSignalled() (context.Context, func()) {
	signalled, stopCatching := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	stopCatchingHangups := func() {}
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup it must stay ignored.
		signalled, stopCatchingHangups = signal.NotifyContext(signalled, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	context.AfterFunc(signalled, func() {
		stopCatching() // Before anything can invite a second signal, which would be swallowed.
		cancel(context.Cause(signalled))
	})
	return ctx, func() {
		stopCatchingHangups()
		stopCatching()
	}
}
