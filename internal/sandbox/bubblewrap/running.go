package bubblewrap

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/inquest-eval/inquest/internal/sandbox/wire"
)

// running is a bubblewrap process with the guest as its child.
type running struct {
	cmd                       *exec.Cmd
	requests, responses, info *os.File
	exited                    chan struct{}
	// said is what bubblewrap and the guest wrote to standard error. No command can add to it.
	said bytes.Buffer
}

func launch(p *plan) (*running, error) {
	setup, err := json.Marshal(p.setup)
	if err != nil {
		return nil, err
	}
	r := &running{exited: make(chan struct{})}
	if r.cmd, err = p.command("--info-fd", "3", wire.GuestPath, "setup", string(setup)); err != nil {
		return nil, err
	}
	var stdin, stdout, info *os.File
	var errs [3]error
	stdin, r.requests, errs[0] = os.Pipe()
	r.responses, stdout, errs[1] = os.Pipe()
	r.info, info, errs[2] = os.Pipe()
	defer closeAll(stdin, stdout, info)
	if err = errors.Join(errs[:]...); err == nil {
		r.cmd.Stdin, r.cmd.Stdout, r.cmd.Stderr, r.cmd.ExtraFiles = stdin, stdout, &r.said, []*os.File{info}
		r.cmd.WaitDelay = 10 * time.Second
		started := make(chan error)
		go r.supervise(started)
		err = <-started
	}
	if err != nil {
		closeAll(r.requests, r.responses, r.info)
		return nil, err
	}
	return r, nil
}

// supervise keeps its thread, because --die-with-parent follows the thread that started it.
func (r *running) supervise(started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(r.exited)
	err := r.cmd.Start()
	started <- err
	if err == nil {
		_ = r.cmd.Wait() // stop reports how it ended.
	}
}

// guestPID returns the guest's process id on the host. It may be called once.
func (r *running) guestPID() (int, error) {
	defer r.info.Close()
	var info struct {
		PID int `json:"child-pid"`
	}
	if err := json.NewDecoder(r.info).Decode(&info); err != nil {
		return 0, fmt.Errorf("learn the guest's process id from bubblewrap: %w", err)
	}
	return info.PID, nil
}

// stop returns when nothing is left inside: the guest exits at the end of its input, and
// bubblewrap can only reap it once the kernel has killed the rest.
func (r *running) stop() string {
	r.requests.Close()
	select {
	case <-r.exited:
	case <-time.After(5 * time.Second):
		_ = r.cmd.Process.Kill() // Takes a hung guest with it.
		<-r.exited
	}
	closeAll(r.responses, r.info)
	const kept = 2000
	if said := strings.TrimSpace(r.said.String()); said != "" {
		return said[:min(len(said), kept)]
	}
	return r.cmd.ProcessState.String()
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}
