package server

import (
	"context"
	"net/http"
	"sync"
	"time"
)

var codeBusy = newCode(http.StatusServiceUnavailable, "busy")

// turnPatience is how long a request waits for its turn.
const turnPatience = 30 * time.Second

// A turnstile bounds how many costly requests are served at once.
type turnstile chan struct{}

func newTurnstile(width int) turnstile { return make(turnstile, width) }

// enter waits for a turn, which the caller ends with leave.
func (t turnstile) enter(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(turnPatience):
		problem := refuse(codeBusy, "the server is busy with other requests of this kind; try again")
		problem.RetryAfter = 5
		return problem
	}
}

func (t turnstile) leave() { <-t }

// turnstiles has a turnstile for each account.
type turnstiles struct {
	width     int
	byAccount sync.Map
}

func (t *turnstiles) of(account string) turnstile {
	own, _ := t.byAccount.LoadOrStore(account, newTurnstile(t.width))
	return own.(turnstile)
}

// inTurn calls a function in its turn.
func inTurn[T any](ctx context.Context, t turnstile, do func() (T, error)) (result T, err error) {
	if err := t.enter(ctx); err != nil {
		return result, err
	}
	defer t.leave()
	return do()
}
