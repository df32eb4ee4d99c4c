package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/inquest-eval/inquest/internal/archive"
	"github.com/inquest-eval/inquest/internal/contain"
	"github.com/inquest-eval/inquest/internal/display"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/verify"
	"github.com/inquest-eval/inquest/scenario"
)

// recordWith adapts a writer of one run's whole record. A record without the run's instance
// lacks only what is derived from it, so it is still written.
func recordWith(write func(context.Context, io.Writer, store.Reader, event.Summary, archive.Options) error) func(*exporter, context.Context, io.Writer, []event.Summary) error {
	return func(e *exporter, ctx context.Context, w io.Writer, runs []event.Summary) error {
		run, options := runs[0], archive.Options{PlatformVersion: e.version}
		err := contain.Panic(func() (err error) {
			var held bool
			if options.Scenario, held = verify.ScenarioOf(run, e.catalog.Scenarios); !held {
				return fmt.Errorf("this inquest does not hold %s %s", run.Scenario, run.ScenarioVersion)
			}
			options.Instance, err = options.Scenario.Generate(ctx, scenario.Params{Seed: run.Seed, Size: run.Size, CacheDir: cacheDir()})
			return err
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			options.Instance = nil
			fmt.Fprintf(e.cmd.ErrOrStderr(), "Run %s is exported without diffs and report files: %.300s\n", run.RunID, display.Line(err.Error()))
		}
		return write(ctx, w, e.store, run, options)
	}
}
