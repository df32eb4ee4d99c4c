package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/inquest-eval/inquest/internal/archive"
	"github.com/inquest-eval/inquest/internal/printable"
	"github.com/inquest-eval/inquest/internal/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	var logOnly bool
	var taskDir string
	command := &cobra.Command{
		Use:   "verify (RUN | ARCHIVE)...",
		Short: "Check a run's log and recompute its score",
		Long: "Check a run's hash chain and blobs, replay its world from the log, run the hidden checks\n" +
			"again in a fresh sandbox, and compare the score. A batch's id stands for all of its runs.\n" +
			"An archive is checked without the store, and its other files are derived again.\n" +
			"It fails if its score cannot be recomputed, unless --log-only is given.",
		Args: takes(1, math.MaxInt),
		RunE: does(func(cmd *cobra.Command, args []string) error {
			verifier := a.verifier(cmd, logOnly)
			verifier.FromSource = a.taskToVerify(cmd, taskDir)
			return a.verify(cmd, args, verifier)
		}),
	}
	command.Flags().BoolVar(&logOnly, "log-only", false, "do not recompute the score, and so use no sandbox")
	command.Flags().StringVar(&taskDir, "task", "", "for a run of a task directory, read the task from `DIR`")
	return command
}

func (a *app) verifier(cmd *cobra.Command, logOnly bool) verify.Verifier {
	limitMemory(1)
	return verify.Verifier{Backend: a.newBackend(), Scenarios: a.catalog.Scenarios, CacheDir: cacheDir(), Progress: cmd.ErrOrStderr(), LogOnly: logOnly}
}

// A verdict is one line of "verify --json".
type verdict struct {
	Archive string `json:"archive,omitempty"`
	verify.Report
	// unproven marks an archive whose score was to be recomputed, and could not be.
	unproven bool
}

func (a *app) verify(cmd *cobra.Command, args []string, verifier verify.Verifier) error {
	var status error
	tell := func(v verdict) error {
		if !v.OK {
			status = errReported
		} else if v.unproven && status == nil {
			status = fmt.Errorf("the score in %s was not recomputed; --log-only asks for no more than the log", v.Archive)
		}
		return a.printVerdict(cmd.OutOrStdout(), v)
	}
	for _, arg := range args {
		check := verifyStored
		if info, err := os.Stat(arg); err == nil && !info.IsDir() || strings.ContainsAny(arg, "./") {
			check = verifyFile
		}
		if err := check(cmd.Context(), verifier, arg, tell); err != nil {
			return err
		}
	}
	return status
}

func verifyStored(ctx context.Context, verifier verify.Verifier, prefix string, tell func(verdict) error) error {
	runs, err := openStore(ctx)
	if err != nil {
		return err
	}
	defer runs.Close()
	found, err := findRuns(ctx, runs, prefix)
	if err != nil {
		return err
	}
	verifier.Store = runs
	for _, run := range found {
		report, err := verifier.Verify(ctx, run)
		if err != nil {
			return fmt.Errorf("cannot verify run %s: %w", run.RunID, err)
		}
		if err := tell(verdict{Report: report}); err != nil {
			return err
		}
	}
	return nil
}

func verifyFile(ctx context.Context, verifier verify.Verifier, path string, tell func(verdict) error) error {
	opened, v, err := openVerified(ctx, verifier, path)
	if err != nil {
		return err
	}
	if opened != nil {
		defer opened.Close()
	}
	// Its author chooses what keeps a score from being recomputed, such as the scenario's version.
	v.unproven = opened != nil && opened.Run.Score != nil && v.Score == nil && !verifier.LogOnly
	return tell(v)
}

// openVerified returns an open archive only if it holds.
func openVerified(ctx context.Context, verifier verify.Verifier, path string) (*archive.Archive, verdict, error) {
	v := verdict{Archive: path}
	opened, err := archive.Open(ctx, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, v, wrongCall("there is no archive at %s", path)
	case err != nil:
		v.Report, err = verify.Unopened(err)
	default:
		if v.Report, err = verifier.VerifyArchive(ctx, opened); v.OK {
			return opened, v, nil
		}
		opened.Close()
	}
	if err != nil {
		err = fmt.Errorf("cannot verify %s: %w", path, err)
	}
	return nil, v, err
}

func (a *app) printVerdict(w io.Writer, v verdict) error {
	if a.json {
		return printable.JSON(w, v)
	}
	_, err := fmt.Fprintln(w, printable.Line(v.String()))
	return err
}

func (v verdict) String() string {
	subject := v.RunID
	if v.Archive != "" {
		if subject = v.Archive; v.RunID != "" {
			subject += " (run " + v.RunID + ")"
		}
	}
	intact := english.Plural(v.Events, "event", "") + " and " + english.Plural(v.Blobs, "blob", "") + " are intact"
	var text string
	switch {
	case v.Fault != nil && v.Fault.Seq == 0:
		return subject + ": does not hold: " + v.Fault.Problem
	case v.Fault != nil:
		return subject + ": does not hold at " + v.Fault.Error()
	case v.Score == nil:
		text = fmt.Sprintf("ok, but only the log was checked, because %s. %s.", v.Skipped, intact)
	default:
		text = fmt.Sprintf("ok. %s, and the replay and the hidden checks give the same score, %d.", intact, *v.Score)
	}
	if len(v.Unconfirmed) > 0 {
		text += fmt.Sprintf(" These files could not be derived again, so do not rely on them: %.1000s.", strings.Join(v.Unconfirmed, ", "))
	}
	return strings.Join(append([]string{subject + ":", text}, v.Notes...), " ")
}
