package worker

import (
	"context"
	"errors"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
)

// guarded is the store as a worker's runs see it. A run whose store fails is abandoned with no
// further event, as if its worker had died. Otherwise a database that came back in time would
// record its own outage as the run's failure.
type guarded struct{ store.Store }

type tripKey struct{}

// A trip is one run's first failure of the store.
type trip struct {
	tripped context.Context
	trip    func(error)
}

// guard returns a run's context, which a failure of the store ends.
func guard(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	tripped, record := context.WithCancelCause(context.Background())
	t := trip{tripped, func(err error) {
		record(err)
		cancel(err)
	}}
	return context.WithValue(ctx, tripKey{}, t), func() { t.trip(nil) }
}

// watch passes over an answer about the data, and a call that its caller gave up.
func watch(ctx context.Context, err error) error {
	t, inRun := ctx.Value(tripKey{}).(trip)
	if inRun && err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrCorrupt) {
		t.trip(err)
	}
	return err
}

func (g guarded) Append(ctx context.Context, entry store.Entry) error {
	if t, inRun := ctx.Value(tripKey{}).(trip); inRun && t.tripped.Err() != nil {
		return context.Cause(t.tripped)
	}
	return watch(ctx, g.Store.Append(ctx, entry))
}

func (g guarded) Events(ctx context.Context, runID string, after, limit int) ([]event.Event, error) {
	events, err := g.Store.Events(ctx, runID, after, limit)
	return events, watch(ctx, err)
}

func (g guarded) Blob(ctx context.Context, digest event.Digest) ([]byte, error) {
	data, err := g.Store.Blob(ctx, digest)
	return data, watch(ctx, err)
}

func (g guarded) DropOrder(ctx context.Context, runID string, order store.Order) error {
	return watch(ctx, g.Store.DropOrder(ctx, runID, order))
}

func (g guarded) HoldOff(ctx context.Context, account string, until time.Time) error {
	return watch(ctx, g.Store.HoldOff(ctx, account, until))
}

func (g guarded) HeldUntil(ctx context.Context, account string) (time.Time, error) {
	until, err := g.Store.HeldUntil(ctx, account)
	return until, watch(ctx, err)
}
