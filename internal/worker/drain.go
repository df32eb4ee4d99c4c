package worker

import (
	"context"
	"time"
)

// SetDraining stops admission and pauses every queued run at its next safe boundary, or lets them
// go on. It outlasts restarts.
func (q *Queue) SetDraining(ctx context.Context, draining bool) error {
	defer q.changed.raise()
	return q.store.SetDraining(ctx, draining)
}

// Drain sets the installation draining, and waits until no queued run is active. It returns the ids
// of those that still are after the timeout. It needs no other process: a dead worker's runs are put back.
func (q *Queue) Drain(ctx context.Context, timeout time.Duration) ([]string, error) {
	if err := q.SetDraining(ctx, true); err != nil {
		return nil, err
	}
	for ticks, deadline := time.Tick(q.tick()), time.Now().Add(timeout); ; {
		now, err := q.look(ctx)
		if err == nil {
			err = q.reclaim(ctx, now)
		}
		if err != nil {
			return nil, err
		}
		if active, err := q.store.Admitted(ctx); len(active) == 0 || !time.Now().Before(deadline) {
			ids := make([]string, len(active))
			for i, run := range active {
				ids[i] = run.RunID
			}
			return ids, err
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
