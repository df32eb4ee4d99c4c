package sandboxtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-eval/inquest/internal/sandbox"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

func testExec(t *testing.T, s suite) {
	shared := s.sample(t)
	everyByte := make([]byte, 1<<20)
	for i := range everyByte {
		everyByte[i] = byte(i)
	}
	head := func(text string) sdk.Output { return sdk.Output{Head: []byte(text)} }
	for name, c := range map[string]struct {
		command sdk.Command
		want    sdk.Result
	}{
		"empty":              {sdk.Command{}, sdk.Result{}},
		"streams and status": {sdk.Command{Script: "pwd; ./run.sh >&2; exit 3"}, sdk.Result{Stdout: head("/workspace\n"), Stderr: head("ran\n"), ExitCode: 3}},
		"merged in order":    {sdk.Command{Script: "echo 1; echo 2 >&2; echo 3", MergeOutput: true}, sdk.Result{Stdout: head("1\n2\n3\n")}},
		"killed":             {sdk.Command{Script: "kill -9 $$"}, sdk.Result{ExitCode: 137}},
		"no input":           {sdk.Command{Script: "cat"}, sdk.Result{}},
		"unread input":       {sdk.Command{Script: "true", Stdin: everyByte}, sdk.Result{}},
		"binary input":       {sdk.Command{Script: "cat", Stdin: everyByte, MaxOutput: len(everyByte)}, sdk.Result{Stdout: sdk.Output{Head: everyByte}}},
		"invalid UTF-8":      {sdk.Command{Script: "printf '%s\\0' '\xff\xfe'"}, sdk.Result{Stdout: head("\xff\xfe\x00")}},
		"huge script":        {sdk.Command{Script: "x=" + strings.Repeat("a", 1<<20) + "; echo ${#x}"}, sdk.Result{Stdout: head("1048576\n")}},
		"flood": {
			sdk.Command{Script: "printf start; head -c 100000000 /dev/zero; printf -- -end", MaxOutput: 9},
			sdk.Result{Stdout: sdk.Output{Head: []byte("start"), Tail: []byte("-end"), Omitted: 100000000}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := shared.in(t).exec(c.command); !cmp.Equal(got, c.want, cmp.Comparer(bytes.Equal)) {
				t.Errorf("got %.300s, want %.300s", fmt.Sprint(got), fmt.Sprint(c.want))
			}
		})
	}
	t.Run("NUL in a script", func(t *testing.T) {
		_, err := shared.Exec(t.Context(), sdk.Command{Script: "echo \x00"})
		expectDenial(t, err, "NUL")
	})
	t.Run("concurrent calls", func(t *testing.T) {
		var calls sync.WaitGroup
		for i := range 8 {
			calls.Go(func() {
				result, err := shared.Exec(t.Context(), sdk.Command{Script: fmt.Sprint("printf ", i)})
				if err != nil || string(result.Stdout.Head) != fmt.Sprint(i) {
					t.Errorf("call %d got %q, %v", i, result.Stdout.Head, err)
				}
			})
		}
		calls.Wait()
	})
	t.Run("daemons", func(t *testing.T) { testDaemons(t, s) })
	t.Run("endings", func(t *testing.T) { testEndings(t, s) })
}

func testDaemons(t *testing.T, s suite) {
	t.Run("keep running and may still write", func(t *testing.T) {
		b := s.sample(t)
		b.expect(`mkfifo /tmp/go /tmp/done; (read </tmp/go; head -c 1000000 /dev/zero && echo wrote >/tmp/done) & echo started`, "started")
		b.expect("echo >/tmp/go; cat /tmp/done", "wrote")
	})
	t.Run("cannot stall a command by flooding", func(t *testing.T) {
		b := s.sample(t)
		if result := b.exec(sdk.Command{Script: "timeout 600 yes &", MaxOutput: 100}); result.TimedOut {
			t.Error("the command waited for its daemon")
		}
		b.expect("echo next", "next")
	})
	t.Run("die with a command that times out, unlike earlier ones", func(t *testing.T) {
		b := s.sample(t)
		b.run("setsid sleep 601 &")
		result := b.exec(sdk.Command{Timeout: 2 * time.Second, MaxOutput: 100, Script: `
			trap '' TERM; (env -i setsid sleep 602 &); (ulimit -x 5; sleep 603) & echo started; yes`})
		if !result.TimedOut || result.ExitCode != 137 || !bytes.HasPrefix(result.Stdout.Head, []byte("started")) {
			t.Errorf("got %+v, want a timeout that keeps the output", result)
		}
		b.expect("pgrep -a 'sleep|yes' | cut -d ' ' -f 2-", "sleep 601")
	})
	t.Run("cannot stall a command by stopping it", func(t *testing.T) {
		b := s.sample(t)
		b.run(`mkfifo /tmp/go; (read </tmp/go; while ((SECONDS < 600)); do kill -STOP -1; done) &>/dev/null &`)
		b.exec(sdk.Command{Script: "echo >/tmp/go; sleep 600", Timeout: 500 * time.Millisecond})
		for range 5 {
			if result := b.exec(sdk.Command{Script: "sleep 600", Timeout: 50 * time.Millisecond}); !result.TimedOut {
				t.Errorf("got %+v, want a timeout", result)
			}
		}
	})
}

func testEndings(t *testing.T, s suite) {
	t.Run("cancelling kills the command and keeps the sandbox", func(t *testing.T) {
		b, interrupt := s.interruptible(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if err := interrupt(ctx, cancel); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the context's error", err)
		}
		b.expect("pgrep -c sleep || true", "0")
	})
	t.Run("closing ends a call with an error that is no denial", func(t *testing.T) {
		b, interrupt := s.interruptible(t)
		during := interrupt(t.Context(), func() { _ = b.Close() })
		_, after := b.Collect(t.Context())
		for _, err := range []error{during, after} {
			if _, denied := errors.AsType[*sdk.Denial](err); err == nil || denied {
				t.Errorf("got %v, want a failure", err)
			}
		}
	})
}

// interruptible returns a sandbox, and a function that runs an endless command in it and calls
// interrupt once the command is known to run. A second sandbox learns that through a FIFO.
func (s suite) interruptible(t *testing.T) (box, func(ctx context.Context, interrupt func()) error) {
	sockets, remove, err := s.backend.NewSocketDir()
	must(t, err)
	t.Cleanup(remove)
	spec := sandbox.Spec{Sockets: sockets, ServesSockets: true}
	b, witness := s.start(t, spec), s.start(t, spec)
	witness.run("mkfifo /run/service/running")
	return b, func(ctx context.Context, interrupt func()) error {
		ended := make(chan error, 1)
		go func() {
			_, err := b.Exec(ctx, sdk.Command{Script: "sleep 600 & echo >/run/service/running; wait", Timeout: time.Hour})
			ended <- err
		}()
		witness.run("cat /run/service/running")
		interrupt()
		return <-ended
	}
}
