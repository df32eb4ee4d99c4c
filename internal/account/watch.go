package account

import (
	"context"
	"errors"
	"sync"
	"time"
)

// recheckEvery bounds how long a stream outlives an expiry, or a change by another process.
const recheckEvery = 10 * time.Second

// Watch returns a context that is cancelled once the caller's grant ends or their role changes.
func (s *Service) Watch(ctx context.Context, caller Caller) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for revoked := caller.revoked; ; {
			select {
			case <-ctx.Done():
				return
			case <-revoked:
			case <-time.After(recheckEvery):
			}
			revoked = s.revoked.next()
			// A store that is away for a moment ends no stream.
			_, a, err := s.validGrant(ctx, caller.GrantKind, caller.grantHash)
			if errors.Is(err, ErrNotSignedIn) || err == nil && a.Admin != caller.IsAdmin() {
				return
			}
		}
	}()
	return ctx, cancel
}

// A signal wakes all that wait for it.
type signal struct {
	mu     sync.Mutex
	raised chan struct{}
}

func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.raised == nil {
		s.raised = make(chan struct{})
	}
	return s.raised
}

func (s *signal) raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.raised != nil {
		close(s.raised)
		s.raised = nil
	}
}
