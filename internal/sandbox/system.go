package sandbox

import (
	"context"

	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// A System is a sandbox whose whole file system is the agent's, as in a container, and in which
// the work can be graded where it was done. [Backend.Start] returns one for a [Spec.Workdir].
type System interface {
	sdk.Sandbox
	// Pack returns the changes that would make a path and all below it, following no link. Paths
	// start at the root, without a slash. A missing path gives no changes, and more than limit
	// bytes of content a [*sdk.Denial].
	Pack(ctx context.Context, path string, limit int) ([]sdk.Change, error)
	// Spare keeps the processes of all commands so far from later calls to Halt.
	Spare(ctx context.Context) error
	// Halt kills every other process.
	Halt(ctx context.Context) error
}

// An Account is what a run's record says about its sandbox.
type Account struct {
	Report
	Limits Limits `json:"limits"`
	// Workdir is empty for [sdk.Workspace].
	Workdir string `json:"workdir,omitempty"`
	// Departures lists each way in which the sandbox departs from the contract, or from what its
	// task asked for.
	Departures []string `json:"departures,omitempty"`
	// Unrecorded says why a log cannot rebuild the sandbox, and is empty if it can.
	Unrecorded string `json:"unrecorded,omitempty"`
}
