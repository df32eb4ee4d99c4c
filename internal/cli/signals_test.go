package cli_test

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/cli"
)

// signalTwice sends itself the signal that its argument numbers, and SIGTERM as soon as that is noticed.
func signalTwice() {
	first, _ := strconv.Atoi(os.Args[1])
	ctx, _ := cli.UntilSignalled()
	_ = syscall.Kill(os.Getpid(), syscall.Signal(first))
	for ctx.Err() == nil { // It spins, so that it is not queued behind whatever else the signal wakes.
		continue
	}
	_, _ = os.Stdout.WriteString("noticed")
	_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
	time.Sleep(10 * time.Second)
}

func TestASecondSignalIsNeverSwallowed(t *testing.T) {
	for range 5 {
		for _, first := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
			command := exec.CommandContext(t.Context(), "signal-twice", strconv.Itoa(int(first)))
			command.Env = []string{}
			if said, err := command.Output(); string(said) != "noticed" || err == nil || err.Error() != "signal: terminated" {
				t.Fatalf("after %q it said %q, and exited with %v", first, said, err)
			}
		}
	}
}
