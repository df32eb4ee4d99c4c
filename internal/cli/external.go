package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/inquest-eval/inquest/internal/display"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/model/external"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/store"
)

// detachedFlag marks the process that drives an external run in the background.
const detachedFlag = "detached"

// seated gives a run its socket, and calls ready once the run takes calls.
func seated(spec runner.Spec, ready func(*event.RunPrepared)) (runner.Spec, error) {
	seat, err := external.Listen(socketDir(), spec.RunID)
	spec.Agent.Open = func() model.Model { return seat }
	spec.OnEvent = func(payload event.Payload, _ event.Summary) {
		if prepared, ok := payload.(*event.RunPrepared); ok {
			ready(prepared)
		}
	}
	return spec, err
}

func (a *app) playInForeground(cmd *cobra.Command, runs store.Store, player *runner.Runner, spec runner.Spec) error {
	spec, err := seated(spec, func(told *event.RunPrepared) {
		// Standard output is kept for the run's one line. The task is in the log either way.
		if a.json {
			fmt.Fprintf(cmd.ErrOrStderr(), "Run %[1]s takes calls. See its task with: inquest show %[1]s --task\n", spec.RunID)
		} else {
			_ = display.Task(cmd.OutOrStdout(), spec.RunID, told)
			fmt.Fprintln(cmd.OutOrStdout())
		}
	})
	if err != nil {
		return err
	}
	return a.playBatch(cmd, runs, player, []runner.Spec{spec}, 1)
}

// detach runs this same command again in a session of its own, and returns when that process
// prints the run's id to say that it takes calls.
func (a *app) detach(cmd *cobra.Command, runs store.Store) error {
	ctx := cmd.Context()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var complaints bytes.Buffer
	driver := exec.Command(self, slices.Concat([]string{"--" + detachedFlag + "=true"}, a.args)...)
	driver.Stderr, driver.SysProcAttr = &complaints, &syscall.SysProcAttr{Setsid: true}
	announcement, err := driver.StdoutPipe()
	if err != nil {
		return err
	}
	if err := driver.Start(); err != nil {
		return fmt.Errorf("start the run's process: %w", err)
	}
	letBe := context.AfterFunc(ctx, func() { _ = driver.Process.Signal(syscall.SIGTERM) })
	line, err := bufio.NewReader(announcement).ReadString('\n')
	if !letBe() || err != nil {
		ending := driver.Wait()
		if said := strings.TrimSpace(complaints.String()); said != "" {
			return errors.New(strings.TrimPrefix(said, "inquest: "))
		}
		return fmt.Errorf("the run's process ended before it took calls: %w", ending)
	}
	started, err := findRuns(ctx, runs, strings.TrimSpace(line))
	if err != nil {
		return err
	}
	if a.json {
		return display.JSON(cmd.OutOrStdout(), started[0])
	}
	return a.printTask(ctx, cmd.OutOrStdout(), runs, started[0])
}

// playDetached is the other side of detach. Once the run takes calls nobody reads this
// process's output, and whatever goes wrong is in the log.
func playDetached(ctx context.Context, player *runner.Runner, spec runner.Spec) error {
	nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer nowhere.Close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	spec, err = seated(spec, func(*event.RunPrepared) {
		_, err := fmt.Println(spec.RunID)
		err = errors.Join(err, unix.Dup2(int(nowhere.Fd()), unix.Stdout), unix.Dup2(int(nowhere.Fd()), unix.Stderr))
		if err != nil {
			cancel(fmt.Errorf("the command that started the run has gone: %w", err))
		}
	})
	if err != nil {
		return err
	}
	run, err := player.Run(ctx, spec)
	if err != nil {
		return err
	}
	return batchFailure(ctx, 1, []event.Summary{run})
}
