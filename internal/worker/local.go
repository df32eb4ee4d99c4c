package worker

import (
	"context"
	"sync"

	"github.com/inquest-eval/inquest/internal/store"
)

// A localCourier serves a store on one machine, whose workers read their tickets from the queue.
type localCourier struct{ sent signal }

func (c localCourier) send(context.Context, []store.QueuedRun) error {
	c.sent.raise()
	return nil
}

func (c localCourier) deliver(ctx context.Context, w *worker) error {
	var plays sync.WaitGroup
	defer plays.Wait()
	room := make(chan struct{}, w.Capacity)
	var playing sync.Map
	w.repeat(ctx, "look for runs", w.tick(), c.sent, func(ctx context.Context) error {
		admitted, err := w.store.Admitted(ctx)
		for _, run := range admitted {
			if run.Worker != "" || run.Pool != w.pool || len(room) == cap(room) {
				continue
			}
			if _, already := playing.LoadOrStore(run.Ticket, nil); already {
				continue
			}
			room <- struct{}{}
			plays.Go(func() {
				w.play(run.RunID, run.Ticket)
				playing.Delete(run.Ticket)
				<-room
			})
		}
		return err
	})
	return nil
}
