// Package model declares what the runner needs of whatever plays a run. Each protocol has a
// package below this one, as do the agents that are not models, and modeltest has the fakes.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
)

// A Model takes the turns of one run.
type Model interface {
	// Request prepares the next turn without sending anything, so that it can be logged first.
	Request(conversation *Conversation) (Request, error)
	// Close is called once, after the run's last event.
	Close()
}

// A Request asks for one turn.
type Request struct {
	// Body is what goes over the wire. It is nil for an agent that is not a model.
	Body []byte
	// Send makes one attempt. It may be called again after a [*TransientError].
	Send func(ctx context.Context) (Reply, error)
}

// A Reply is one turn.
type Reply struct {
	Text string
	// Calls have ids that are unique in the conversation.
	Calls []event.Call
	// Truncated is set when the reply was cut off, so that its calls must not run.
	Truncated bool
	// Native is the turn as the provider sent it, which is what gets replayed to it.
	Native json.RawMessage
	Tokens event.Tokens
}

// A TransientError is a failure that another attempt may get past.
type TransientError struct {
	Err error
	// RetryAfter is the wait that the provider asked for, if any.
	RetryAfter time.Duration
}

func (e *TransientError) Error() string { return e.Err.Error() }

func (e *TransientError) Unwrap() error { return e.Err }

// ErrContextFull is a request that the model refused for its length.
var ErrContextFull = errors.New("the conversation has outgrown the model's context")
