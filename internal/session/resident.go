package session

import (
	"context"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// A Resident is a world that grades the work where it was done, as tasks of other formats expect.
// It is no part of the SDK, since nothing inside a sandbox should be believed.
//
// It starts the agent's sandbox itself, which stays open until Check has returned. Its tools may
// use that sandbox inside [scenario.Record], and what they change is recorded with the call.
type Resident interface {
	scenario.World
	// MoveIn starts the sandbox, which the caller closes. The account names a Workdir.
	MoveIn(ctx context.Context, backend sandbox.Backend) (sdk.Sandbox, sandbox.Account, error)
	// Grades reports whether a tool runs hidden checks, whose time is not the agent's.
	Grades(tool string) bool
	// Conceal removes from a result what must not enter the log.
	Conceal(text string) string
	// Recut widens an output's cut until it splits nothing that Conceal would remove.
	Recut(output sdk.Output) sdk.Output
	// Unrecorded says why a log cannot rebuild the sandbox, and is empty if it can.
	Unrecorded() string
}

// Resident returns the world, or nil if it is not a [Resident].
func (s *Session) Resident() Resident {
	resident, _ := s.world.(Resident)
	return resident
}

// Grades reports whether a call's tool is one with which a [Resident] runs hidden checks.
func (s *Session) Grades(tool string) bool { return s.Resident() != nil && s.Resident().Grades(tool) }
