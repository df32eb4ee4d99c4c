package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
)

// DefaultSlots is how many runs a new installation plays at once.
const DefaultSlots = 2

// A Queue is the part of a store that holds the runs which workers are to play. A run waits, is
// admitted with a ticket, and is taken by the worker that presents the ticket. A waiting run that
// has ended for good, is deleted or has an order to pause counts as gone.
type Queue interface {
	// Reserve keeps places, in order, for runs that are about to be stored. Each is in the queue from
	// the moment that it is, so no crash can leave it out.
	Reserve(ctx context.Context, runs []event.Summary) error
	// Requeue queues stored runs, lifts their orders to pause and lets their batches go on. A run
	// that is in the queue keeps its place, unless it has just stopped under the worker that has it.
	Requeue(ctx context.Context, runs []event.Summary) error
	// Withdraw removes those of the runs that no worker has taken.
	Withdraw(ctx context.Context, runIDs []string) error
	// Sweep removes the runs that count as gone.
	Sweep(ctx context.Context) error

	// Queued returns those of the runs that are in the queue.
	Queued(ctx context.Context, runIDs []string) ([]QueuedRun, error)
	// Backlog counts the waiting runs.
	Backlog(ctx context.Context) ([]Backlog, error)
	// Candidates returns, in order, the waiting runs that are due: for each owner, each of the
	// needs and each number of strikes, the first few.
	Candidates(ctx context.Context, needs []string, few int) ([]QueuedRun, error)
	// Admitted returns the runs that hold a slot, by ticket.
	Admitted(ctx context.Context) ([]QueuedRun, error)

	Gate(ctx context.Context) (Gate, error)
	SetSlots(ctx context.Context, slots int) error
	SetDraining(ctx context.Context, draining bool) error
	// Admit gives waiting runs their Ticket and Pool. It gives [ErrStale], and admits none, if the
	// gate is no longer as it was seen or one of the runs no longer waits.
	Admit(ctx context.Context, seen Gate, runs []QueuedRun) error
	// Take gives [ErrStale] for a ticket that another worker took, or that is void.
	Take(ctx context.Context, ticket int64, worker string) (QueuedRun, error)
	// PutBack makes a run wait again in its old place, if its Ticket and Worker still hold.
	PutBack(ctx context.Context, run QueuedRun, why Setback) error
	// Acquit clears the strikes of a run that has got further.
	Acquit(ctx context.Context, ticket int64) error
	// Dequeue removes an admitted run.
	Dequeue(ctx context.Context, ticket int64) error

	Allowance(ctx context.Context, batchID string) (Allowance, error)
	// Spent returns the tokens that a batch's runs have taken, where they are known.
	Spent(ctx context.Context, batchID string) (int64, error)
	// LimitBatch replaces a batch's limit. Zero is none.
	LimitBatch(ctx context.Context, batchID string, maxTokens int64) error
	// StopBatch keeps a batch's runs from being admitted. The first reason stays.
	StopBatch(ctx context.Context, batchID, reason string) error
	// Halted returns up to limit waiting runs of stopped batches.
	Halted(ctx context.Context, limit int) ([]QueuedRun, error)
	// Dismiss removes a waiting run, if its batch is still stopped.
	Dismiss(ctx context.Context, run QueuedRun) error

	// Beat records that a worker is alive, and forgets those not heard from for a while.
	Beat(ctx context.Context, worker string, report json.RawMessage, forgetAfter time.Duration) error
	Heartbeats(ctx context.Context) ([]Heartbeat, error)
	ForgetWorker(ctx context.Context, worker string) error
}

// A QueuedRun is a run's place in the queue.
type QueuedRun struct {
	// Number orders the queue.
	Number                int64
	RunID, BatchID, Owner string
	// Need is what a worker must have to play the run; see [Need].
	Need string
	// Ticket is zero while the run waits. Each admission has a higher one than all before it.
	Ticket int64
	// Pool names the workers that may take an admitted run, and Worker the one that did.
	Pool, Worker string
	// Since is when the run was last queued, admitted, taken or put back.
	Since time.Time
	// Losses counts the workers that the run has lost, and Strikes those since it last got further.
	Losses, Strikes int
	// Served is the owner's latest ticket.
	Served int64
	// Stopped is why the run's batch was stopped, if it was.
	Stopped string
}

// Need names a version of a scenario.
func Need(scenario, version string) string { return scenario + "@" + version }

// A Setback is why an admitted run waits again.
type Setback struct {
	// Lost counts against the run.
	Lost bool
	// Delay is how long it is passed over.
	Delay time.Duration
}

// A Backlog is the waiting runs of one owner and need.
type Backlog struct {
	Owner, Need string
	Runs        int
	Oldest      time.Time
}

// A Gate is what decides whether a run is admitted.
type Gate struct {
	Slots    int
	Draining bool
	// Ticket is the latest that was given.
	Ticket int64
	// Now is the time by the store's clock, which all of the queue's times are by.
	Now time.Time
}

// An Allowance is what a batch may still do.
type Allowance struct {
	// MaxTokens is zero for no limit.
	MaxTokens int64
	// Stopped is why the batch was stopped, if it was.
	Stopped string
}

// A Heartbeat is a worker's latest report.
type Heartbeat struct {
	Worker string
	Seen   time.Time
	Report json.RawMessage
}
