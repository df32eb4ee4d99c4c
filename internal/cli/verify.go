package cli

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/inquest-eval/inquest/internal/display"
	"github.com/inquest-eval/inquest/internal/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify RUN",
		Short: "Check a run's log and recompute its score",
		Long: "Check a run's hash chain and blobs, replay its world from the log, run the hidden checks\n" +
			"again in a fresh sandbox, and compare the score. A batch's id stands for all of its runs.",
		Args: takes(1, 1),
		RunE: does(a.verify),
	}
}

func (a *app) verify(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	runs, err := openStore(ctx)
	if err != nil {
		return err
	}
	defer runs.Close()
	found, err := findRuns(ctx, runs, args[0])
	if err != nil {
		return err
	}
	limitMemory(1)
	verifier := verify.Verifier{Store: runs, Backend: newBackend(), Scenarios: a.scenarios, CacheDir: cacheDir(), Progress: cmd.ErrOrStderr()}
	var verdict error
	for _, run := range found {
		report, err := verifier.Verify(ctx, run)
		if err != nil {
			return fmt.Errorf("cannot verify run %s: %w", run.RunID, err)
		}
		if !report.OK {
			verdict = errReported
		}
		if err := a.printReport(cmd.OutOrStdout(), report); err != nil {
			return err
		}
	}
	return verdict
}

func (a *app) printReport(w io.Writer, report verify.Report) error {
	if a.json {
		return display.JSON(w, report)
	}
	intact := english.Plural(report.Events, "event", "") + " and " + english.Plural(report.Blobs, "blob", "") + " are intact"
	var text string
	switch {
	case report.Fault != nil:
		text = "does not hold at " + report.Fault.Error()
	case report.Score == nil:
		text = fmt.Sprintf("ok, but only the log was checked, because %s. %s.", report.Skipped, intact)
	default:
		text = fmt.Sprintf("ok. %s, and the replay and the hidden checks give the same score, %d.", intact, *report.Score)
	}
	_, err := fmt.Fprintf(w, "%s: %s\n", display.Line(report.RunID), display.Line(text))
	return err
}
