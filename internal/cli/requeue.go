package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/inquest-eval/inquest/internal/display"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/worker"
)

// requeue resumes the runs of a server's account. They play with its credentials and in its share
// of the slots, so they go to the workers.
func (a *app) requeue(cmd *cobra.Command, runs store.Store, found []event.Summary, flags *drivingFlags) error {
	var maxTokens *int64
	if cmd.Flags().Changed("batch-max-tokens") {
		maxTokens = &flags.maxTokens
	}
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(run event.Summary) bool { return run.Deleted })
	}
	found = slices.DeleteFunc(found, event.Summary.Closed)
	err := worker.New(worker.Config{Store: runs, Version: a.version}).Resume(cmd.Context(), found, maxTokens)
	if errors.Is(err, worker.ErrNotQueueable) || errors.Is(err, runner.ErrBatchStopped) {
		return wrongCall("%w", err)
	} else if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Queued %s for the server's workers.\n", english.Plural(len(found), "run", ""))
	switch {
	case a.json:
		return printLines(cmd.OutOrStdout(), found)
	case len(found) > 0:
		return display.Runs(cmd.OutOrStdout(), found)
	}
	return nil
}
