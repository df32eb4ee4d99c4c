package headless

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/inquest-eval/inquest/internal/model/wire"
)

const (
	defaultStall = 10 * time.Minute
	// maxOutputBytes bounds standard output, where each token comes with its own envelope.
	maxOutputBytes = 64 << 20
	maxStderrBytes = 64 << 10
)

// A Launch is one start of a CLI, in an empty folder that is removed afterwards.
type Launch struct {
	Program string
	Args    []string
	// Env is added to [Environment]. Unless it says otherwise, HOME is empty and thrown away.
	Env   []string
	Stdin []byte
	// Files are written beside the working directory, so that the CLI finds each at ../NAME.
	Files map[string]string
	// Key is taken out of all that the CLI prints.
	Key string
	// Stall is how long the CLI may print nothing. Zero means ten minutes.
	Stall time.Duration
}

// An Exit is how a CLI ended of its own accord.
type Exit struct {
	// Failure is nil for a status of 0.
	Failure *exec.ExitError
	// Stderr holds the last lines of standard error.
	Stderr string
}

// Run hands each line of standard output to read. An error from read kills the CLI, and is
// returned. No process and no file outlives Run, nor this process if it is killed.
func (l Launch) Run(ctx context.Context, read func(line string) error) (Exit, error) {
	program, err := Locate(l.Program)
	if err != nil {
		return Exit{}, err
	}
	room, err := newEnclosure(l.Files)
	if err != nil {
		return Exit{}, fmt.Errorf("prepare a folder for %s: %w", filepath.Base(program), err)
	}
	defer room.remove()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := cmp.Or(l.Stall, defaultStall)
	stall := time.AfterFunc(patience, func() {
		cancel(wire.Transient("%s printed nothing for %v", filepath.Base(program), patience))
	})
	defer stall.Stop()

	var stderr tail
	printed, stdout := io.Pipe()
	command := exec.CommandContext(ctx, program, l.Args...)
	command.Dir, command.Env = room.work(), append(append(Environment(), room.variables()...), l.Env...)
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(l.Stdin), stdout, &stderr
	command.SysProcAttr = inGroup(room.group())
	command.Cancel = room.kill
	command.WaitDelay = time.Second // A helper that the CLI left behind may hold its output open.

	ended := make(chan error, 1)
	go func() {
		runtime.LockOSThread() // The death signal comes when the thread that started the child ends.
		defer runtime.UnlockOSThread()
		ended <- command.Run()
		stdout.Close()
	}()
	proxies, redact := proxySecrets(), wire.Redacting(l.Key)
	scrub := func(text []byte) string { return redact(string(proxies.Scrub(text))) }
	if err := eachLine(printed, func(line []byte) error {
		stall.Reset(patience)
		return read(scrub(line))
	}); err != nil {
		cancel(err)
	}
	printed.Close()

	err = <-ended
	failure, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return Exit{}, context.Cause(ctx)
	case err != nil && !failed && !errors.Is(err, exec.ErrWaitDelay):
		return Exit{}, fmt.Errorf("start %s: %w", program, err)
	}
	return Exit{Failure: failure, Stderr: scrub(stderr.kept)}, nil
}

func eachLine(output io.Reader, read func([]byte) error) error {
	bounded := &io.LimitedReader{R: output, N: maxOutputBytes}
	lines := bufio.NewReader(bounded)
	for ended := false; !ended; {
		line, err := lines.ReadBytes('\n')
		ended = err != nil // The pipe has no error but its end.
		if bounded.N == 0 {
			return fmt.Errorf("the CLI printed more than %d MiB in one turn", maxOutputBytes>>20)
		}
		if line = bytes.TrimSpace(line); len(line) > 0 {
			if err := read(line); err != nil {
				return err
			}
		}
	}
	return nil
}

// A tail keeps the end of a stream. It drops whole lines, since half of a secret would get past
// the scrubbing.
type tail struct {
	kept    []byte
	midLine bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if excess := len(t.kept) - maxStderrBytes; excess > 0 {
		t.kept, t.midLine = t.kept[excess:], true
	}
	if t.midLine {
		_, rest, found := bytes.Cut(t.kept, []byte("\n"))
		t.kept, t.midLine = rest, !found
	}
	return len(p), nil
}
