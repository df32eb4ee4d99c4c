package worker

import (
	"context"
	"errors"
	"slices"

	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/scenario"
)

// finishCancelling carries out the orders to cancel that a driver left unread.
func (q *Queue) finishCancelling(ctx context.Context) error {
	ids, failures := q.store.Cancellations(ctx, false)
	for _, id := range ids {
		_, _, err := runner.Give(ctx, q.store, id, store.Order{Kind: store.OrderCancel})
		failures = errors.Join(failures, err)
	}
	return failures
}

// archiveCancelled does for the runs that were cancelled with no driver what a driver would have.
func (w *worker) archiveCancelled(ctx context.Context) error {
	ids, err := w.store.Cancellations(ctx, true)
	for _, id := range ids {
		run, err := w.store.Run(ctx, id)
		if err != nil {
			return err
		}
		var played scenario.Scenario
		if at := slices.IndexFunc(w.Scenarios, func(s scenario.Scenario) bool { return s.Name == run.Scenario && s.Version == run.ScenarioVersion }); at >= 0 {
			played = w.Scenarios[at]
		}
		w.Runner.EnsureArchive(ctx, run, played)
	}
	return err
}
