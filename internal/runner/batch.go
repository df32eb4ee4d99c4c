package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/store"
)

// A Batch is runs that are played in order, some at a time.
type Batch struct {
	Specs       []Spec
	Concurrency int
	// MaxTokens, unless zero, pauses the batch once its runs have taken that many. Spent is what
	// they took before.
	MaxTokens, Spent int64
	// Done gets each run that ends or is paused, one call at a time.
	Done func(event.Summary)
}

var (
	// ErrBatchStopped is wrapped by the error for a batch that paused its runs and started no more.
	ErrBatchStopped = errors.New("the batch was stopped")
	// ErrAccountRefused stops a batch after an [event.FailureAccount].
	ErrAccountRefused = fmt.Errorf("%w, since %w", ErrBatchStopped, model.ErrAccount)
)

// Overspent returns why a batch must stop for its limit, if it must. unknown is set after a reply
// that had no token counts.
func Overspent(maxTokens, spent int64, unknown bool) error {
	switch {
	case maxTokens == 0:
	case spent >= maxTokens:
		return fmt.Errorf("%w at its limit of %s tokens", ErrBatchStopped, humanize.Comma(maxTokens))
	case unknown:
		return fmt.Errorf("%w, since the provider reports no token usage and the batch's token limit cannot be kept", ErrBatchStopped)
	}
	return nil
}

// RunBatch plays a batch. Once the context is cancelled, the store fails, the tokens are spent
// or a provider turns an account down, it starts no more runs. It passes over a run that another
// process drives, and says so in its error.
func (r *Runner) RunBatch(ctx context.Context, batch Batch) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(batch.Concurrency)
	drain, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	p := &batchPlay{Batch: batch, stop: stop}
	p.spend(0, false)
	for _, spec := range batch.Specs {
		if ctx.Err() != nil || drain.Err() != nil {
			p.cutShort.Store(true)
			break
		}
		onEvent := spec.OnEvent
		spec.Drain, spec.OnEvent = drain, func(payload event.Payload, run event.Summary) {
			if p.observe(payload); onEvent != nil {
				onEvent(payload, run)
			}
		}
		// Held while the run waits for its slot, so that a repeat finds its seed's instance.
		shared := r.instances.acquire(spec)
		group.Go(func() error {
			defer r.instances.release(shared)
			if ctx.Err() != nil || drain.Err() != nil {
				p.cutShort.Store(true)
				return nil
			}
			return p.report(r.Run(ctx, spec))
		})
	}
	if err := group.Wait(); err != nil || !p.cutShort.Load() {
		return cmp.Or(err, p.passedOver)
	}
	return cmp.Or(context.Cause(drain), p.passedOver)
}

type batchPlay struct {
	Batch
	stop     context.CancelCauseFunc
	tokens   atomic.Int64
	cutShort atomic.Bool

	mu         sync.Mutex
	passedOver error
}

func (p *batchPlay) observe(payload event.Payload) {
	switch e := payload.(type) {
	case *event.ProviderError:
		tokens, _ := e.Tokens.Total()
		p.spend(tokens, false)
		if e.Kind == event.FailureAccount {
			p.stop(ErrAccountRefused)
		}
	case *event.ProviderReply:
		tokens, known := e.Tokens.Total()
		p.spend(tokens, !known && !e.IsUnmetered())
	}
}

func (p *batchPlay) spend(tokens int64, unknown bool) {
	if reason := Overspent(p.MaxTokens, p.Spent+p.tokens.Add(tokens), unknown); reason != nil {
		p.stop(reason)
	}
}

func (p *batchPlay) report(run event.Summary, err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case errors.Is(err, store.ErrClaimed):
		p.passedOver = err
	case err != nil:
		return err
	default:
		if run.Paused {
			p.cutShort.Store(true)
		}
		p.Done(run)
	}
	return nil
}
