package store

import (
	"context"
	"errors"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
)

var (
	// ErrClaimed is wrapped by the error for a run that a live process has claimed.
	ErrClaimed = errors.New("another process is driving it")
	// ErrClaimLost is why a claim's context ends, and its appends fail, after a takeover.
	ErrClaimLost = errors.New("another process has taken the run over")
)

// Control is how the processes that share a store keep out of each other's way. Nothing in it
// is part of a run's record.
type Control interface {
	// Claim makes the caller a run's only writer, until it calls release, dies or is taken for
	// dead. The caller appends with held, or a context derived from it, which proves the claim
	// and ends with [ErrClaimLost].
	Claim(ctx context.Context, runID string) (held context.Context, release func(), err error)
	// Claimed returns those of some runs that a live process has claimed, in the order given.
	Claimed(ctx context.Context, runIDs []string) ([]string, error)

	// PutOrder leaves an order for a run's driver, in place of any of the same kind.
	PutOrder(ctx context.Context, runID string, order Order) error
	Orders(ctx context.Context, runID string) ([]Order, error)
	// DropOrder does nothing if the order is gone, or another has replaced it.
	DropOrder(ctx context.Context, runID string, order Order) error
	// Cancellations returns runs that have an order to cancel: those that may still go on, or else
	// those that have ended.
	Cancellations(ctx context.Context, ended bool) ([]string, error)

	// HoldOff asks all runs of an account to send nothing until a time, or any later one asked for.
	HoldOff(ctx context.Context, account string, until time.Time) error
	// HeldUntil returns a time in the past for an account that is free.
	HeldUntil(ctx context.Context, account string) (time.Time, error)
}

// An Order is what an operator asks of a run.
type Order struct {
	Kind OrderKind `json:"kind"`
	// Budgets are the new limits of an [OrderRaise].
	Budgets event.Budgets `json:"budgets,omitzero"`
}

// OrderKind says what an order asks for.
type OrderKind string

// The kinds of order.
const (
	OrderPause  OrderKind = "pause"
	OrderCancel OrderKind = "cancel"
	OrderRaise  OrderKind = "raise"
)
