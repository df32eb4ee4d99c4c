package runner

import (
	"context"
	"iter"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/inquest-eval/inquest/internal/event"
)

// RunBatch plays runs in order, some at a time, and hands each finished one to done, one call
// at a time. Once the context is cancelled or the store fails, it starts no more.
func (r *Runner) RunBatch(ctx context.Context, specs iter.Seq[Spec], concurrency int, done func(event.Summary)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	var reporting sync.Mutex
	for spec := range specs {
		if ctx.Err() != nil {
			break
		}
		// Held while the run waits for its slot, so that a repeat finds its seed's instance.
		shared := r.instances.acquire(spec)
		group.Go(func() error {
			defer r.instances.release(shared)
			select {
			case <-ctx.Done():
				return nil
			default:
			}
			summary, err := r.Run(ctx, spec)
			if err != nil {
				return err
			}
			reporting.Lock()
			defer reporting.Unlock()
			done(summary)
			return nil
		})
	}
	return group.Wait()
}
