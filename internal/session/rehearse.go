package session

import (
	"cmp"
	"context"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/scenario"
)

// A Rehearsal is what [Session.Rehearse] needs in place of an agent's sandbox.
type Rehearsal struct {
	// Backend and Env serve the labs of [scenario.Record].
	Backend sandbox.Backend
	Env     []string
	// Blob reads the blobs of the earlier run.
	Blob func(event.Digest) ([]byte, error)
}

// Rehearse carries out a call whose effect on the agent's sandbox is known from an earlier run.
// The world answers afresh, and may do so differently than it did then.
func (s *Session) Rehearse(ctx context.Context, ref int, call *event.ToolCall, earlier *event.ToolResult, with Rehearsal) (scenario.Step, error) {
	from := rehearsedCall{
		storedCall: &storedCall{result: earlier, blob: with.Blob},
		live:       &liveCall{Live: Live{Backend: with.Backend, Env: with.Env}, ctx: ctx},
	}
	a, err := s.answer(ref, call, from)
	if err = cmp.Or(err, from.live.recordErr); err != nil {
		return scenario.Step{}, err
	}
	result := event.ToolResult{Ref: ref, Output: a.output, Refused: a.refused}
	if from.collected {
		result.Tripped, result.Dumps = earlier.Tripped, earlier.Dumps
	}
	return s.observe(call, &result, a.changed), nil
}

// A rehearsedCall takes the sandbox's answers from the log, and runs recorded functions anew.
type rehearsedCall struct {
	*storedCall
	live *liveCall
}

func (c rehearsedCall) recorder() scenario.Recorder { return c.live.recorder() }
