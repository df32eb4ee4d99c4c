package cache

import (
	"context"
	"time"
)

const (
	// pruneDelay leaves the cores to the run whose start made the cache grow.
	pruneDelay = time.Second
	// maxBacklog keeps a process from filling the cache faster than it empties it.
	maxBacklog = 32
)

// A Pruner prunes a cache to [Limit] in the background, since removing one instance can take a second.
type Pruner struct {
	backlog, hurry chan struct{}
	closing, done  chan struct{}
}

// StartPruner starts a pruner that works until it is closed, or ctx ends.
func StartPruner(ctx context.Context, dir string) *Pruner {
	p := &Pruner{
		backlog: make(chan struct{}, maxBacklog), hurry: make(chan struct{}, 1),
		closing: make(chan struct{}), done: make(chan struct{}),
	}
	go func() {
		defer close(p.done)
		for p.awaitGrowth(ctx) {
			// No run fails for this. "inquest cache prune" says what cannot be removed.
			if limit, err := Limit(); err == nil {
				_, _ = Prune(ctx, dir, limit)
			}
		}
	}()
	return p
}

// Request asks for a pruning soon. It waits only if many earlier requests are still to be met.
func (p *Pruner) Request(ctx context.Context) {
	select {
	case p.backlog <- struct{}{}:
		return
	default:
	}
	select {
	case p.hurry <- struct{}{}:
	default:
	}
	select {
	case p.backlog <- struct{}{}:
	case <-p.done:
	case <-ctx.Done():
	}
}

// Close meets the requests made so far, and ends the pruner.
func (p *Pruner) Close() {
	close(p.closing)
	<-p.done
}

// awaitGrowth takes all requests, which one pruning meets. It returns false when no more will come.
func (p *Pruner) awaitGrowth(ctx context.Context) bool {
	requested := false
	select {
	case <-p.backlog:
		requested = true
	case <-p.closing:
	case <-ctx.Done():
	}
	select {
	case <-time.After(pruneDelay):
	case <-p.hurry:
	case <-p.closing:
	case <-ctx.Done():
	}
	for range len(p.backlog) {
		<-p.backlog
		requested = true
	}
	return requested && ctx.Err() == nil
}
