// Package process runs a sandbox's commands as its process 1, and holds them to its limits.
package process

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

const (
	defaultTimeout = 2 * time.Minute
	// spareTasks lets a flood of processes pass the limit far enough for the watchdog to see
	// it, and covers the guest's own threads, before the kernel refuses to fork.
	spareTasks = 64
)

// Config holds what all commands share.
type Config struct {
	Env         []string
	MemoryBytes int64
	Processes   int
	// Disk, SharedMemory and Memfds are descriptors in the file systems to watch.
	Disk, SharedMemory, Memfds int
	// OtherTasks is room in the kernel's count for the same user's tasks outside the sandbox.
	OtherTasks int
}

// A Shell says how to start a command's Bash. Without Dir or Credential, it has the guest's.
type Shell struct {
	Path, Dir  string
	Env        []string
	Credential *syscall.Credential
}

// A Supervisor runs one command at a time, and reaps every process of the sandbox.
type Supervisor struct {
	env []string
	// prologue is the shell's own script. The command's arrives on a pipe, since an argument
	// holds only 128 KiB and would make `pkill -f` match the shell itself.
	prologue string
	watchdog *watchdog
	// spared is the newest family that Halt leaves alone, or zero for none.
	spared uint64

	mu     sync.Mutex
	shell  int
	exited chan unix.WaitStatus
}

// Supervise starts reaping and watching processes, for as long as this one lives.
func Supervise(config Config) (*Supervisor, error) {
	var tasks unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NPROC, &tasks); err != nil {
		return nil, fmt.Errorf("read the process limit: %w", err)
	}
	s := &Supervisor{
		env:      config.Env,
		prologue: fmt.Sprintf(`ulimit -u %d || exit; eval "$(</dev/fd/3)" 3<&-`, min(uint64(config.Processes+spareTasks+config.OtherTasks), tasks.Max)),
		watchdog: startWatchdog(config),
		exited:   make(chan unix.WaitStatus, 1),
	}
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, unix.SIGCHLD)
	go func() {
		for range deaths {
			s.reap()
		}
	}()
	return s, nil
}

// Run runs a command until its shell exits. On a timeout or a cancellation, every process that
// the command started is killed; otherwise they may go on in the background.
func (s *Supervisor) Run(ctx context.Context, command sdk.Command) (sdk.Result, error) {
	return s.RunIn(ctx, Shell{Path: "/bin/bash", Env: s.env}, command)
}

// RunIn is [Supervisor.Run] with another shell.
func (s *Supervisor) RunIn(ctx context.Context, shell Shell, command sdk.Command) (sdk.Result, error) {
	if strings.ContainsRune(command.Script, 0) {
		return sdk.Result{}, &sdk.Denial{Reason: `a command cannot hold a NUL byte; make one with printf '\0'`}
	}
	if command.Timeout <= 0 {
		command.Timeout = defaultTimeout
	}
	family, err := nextFamily()
	if err != nil {
		return sdk.Result{}, fmt.Errorf("mark the command's processes: %w", err)
	}
	streams, err := openStreams(command)
	if err != nil {
		return sdk.Result{}, &sdk.Denial{Reason: "the command cannot start: " + err.Error()}
	}

	// The timeout is armed first, because a daemon can stop the shell before it has started.
	ctx, cancel := context.WithTimeout(ctx, command.Timeout)
	defer cancel()
	ended, killed := make(chan struct{}), make(chan struct{})
	disarm := context.AfterFunc(ctx, func() {
		defer close(killed)
		killUntil(ended, family)
	})
	s.watchdog.beginCommand()
	var status unix.WaitStatus
	if err = s.startShell(shell, streams); err == nil {
		status = <-s.exited
	}
	close(ended)

	result := sdk.Result{ExitCode: status.ExitStatus()}
	if status.Signaled() {
		result.ExitCode = 128 + int(status.Signal())
	}
	if !disarm() {
		<-killed
		result.TimedOut = errors.Is(ctx.Err(), context.DeadlineExceeded)
	}
	result.Exceeded = s.watchdog.endCommand()
	result.Stdout, result.Stderr = streams.finish()
	return result, err
}

// killUntil kills a command's processes, again and again in case its shell is yet to start.
func killUntil(ended <-chan struct{}, family uint64) {
	member := func(pid int) bool { return familyOf(pid) <= family }
	defer killAll(member)
	for {
		killAll(member)
		select {
		case <-ended:
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (s *Supervisor) startShell(shell Shell, streams *streams) error {
	defer streams.closeChildEnds()
	if user := shell.Credential; user != nil {
		for _, pipe := range streams.child { // Or the user could not open /dev/stdout and its like.
			if err := pipe.Chown(int(user.Uid), int(user.Gid)); err != nil {
				return fmt.Errorf("hand the command its streams: %w", err)
			}
		}
	}
	// This thread cannot be preempted until the child executes. If the child is stopped first,
	// a garbage collection would wait for it, and hold up the timeout that frees it.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	s.shell, err = syscall.ForkExec(shell.Path, []string{"bash", "--norc", "-c", s.prologue}, &syscall.ProcAttr{
		Dir: shell.Dir, Env: shell.Env, Files: streams.childDescriptors(), Sys: &syscall.SysProcAttr{Setsid: true, Credential: shell.Credential},
	})
	// Where commands choose their user, they can also damage the shell.
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.ENOMEM) || err != nil && shell.Credential != nil {
		return &sdk.Denial{Reason: "the command cannot start: " + err.Error()}
	}
	if err != nil {
		return fmt.Errorf("start bash: %w", err)
	}
	return nil
}

func (s *Supervisor) reap() {
	for {
		var status unix.WaitStatus
		pid, _ := unix.Wait4(-1, &status, unix.WNOHANG|unix.WALL, nil)
		if pid <= 0 {
			return
		}
		s.mu.Lock()
		if pid == s.shell {
			s.shell = 0
			s.exited <- status
		}
		s.mu.Unlock()
	}
}
