package runner

import (
	"cmp"
	"context"
	"errors"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/session"
)

// play takes turns until the agent's part is over. Here and below, a nil [event.RunStopped]
// means that the run goes on.
func (r *run) play(ctx context.Context) (*event.RunStopped, error) {
	for {
		stopped, err := r.turn(ctx)
		if err != nil {
			return nil, err
		}
		stopped = cmp.Or(stopped, r.tally.refusedTooOften(), r.tally.idleTooLong(), r.exhausted(meters...))
		if err := r.warnOfSoftLimits(ctx, stopped == nil); err != nil {
			return nil, err
		}
		if stopped != nil {
			return stopped, nil
		}
		if err := r.giveBudgetNotice(ctx); err != nil {
			return nil, err
		}
	}
}

func (r *run) turn(ctx context.Context) (*event.RunStopped, error) {
	reply, err := r.ask(ctx)
	switch {
	case errors.Is(err, errBudgetSpent):
		return r.exhausted(meters...), nil
	case errors.Is(err, model.ErrContextFull) && r.journal.Summary().Usage.Turns > 0:
		// The context is a hard limit like any other, or filling it would wipe out a bad run.
		return &event.RunStopped{Outcome: event.BudgetExhausted, Reason: err.Error()}, nil
	case err != nil:
		return nil, err
	case len(reply.Calls) == 0:
		return r.answerText(ctx, reply)
	}
	calls, rejection := r.validate(reply)
	if rejection != nil {
		return nil, r.log(ctx, rejection)
	}
	return r.runCalls(ctx, calls)
}

// answerText deals with a reply that has no call, which is a final answer if the gate is met.
func (r *run) answerText(ctx context.Context, reply *event.ProviderReply) (*event.RunStopped, error) {
	if reply.Truncated {
		return nil, r.log(ctx, &event.Notice{
			Kind: event.NoticeTruncated, Text: "Your reply was cut off at the output limit. Go on, more briefly, with a tool call.",
		})
	}
	gaps := r.session.Gaps()
	if gaps == "" {
		return &event.RunStopped{Outcome: event.Completed}, nil
	}
	return nil, r.log(ctx, &event.Notice{
		Kind: event.NoticeGate, Text: "Your reply had no tool call. It cannot be your final answer, because " + gaps,
	})
}

// validate returns all of a reply's calls, or else rejects them all.
func (r *run) validate(reply *event.ProviderReply) ([]*event.ToolCall, *event.ToolCallInvalid) {
	var calls []*event.ToolCall
	var rejection event.ToolCallInvalid
	for _, written := range reply.Calls {
		call, err := r.session.Validate(written)
		answer := "not run, because another call in the same reply was invalid. Send it again."
		switch {
		case reply.Truncated:
			answer = "not run, because your reply was cut off at the output limit. Send fewer or shorter calls."
		case err != nil:
			answer = "not run, because " + err.Error()
		default:
			calls = append(calls, call)
		}
		rejection.Answers = append(rejection.Answers, event.Answer{CallID: written.ID, Text: "error: " + answer})
	}
	if len(calls) < len(reply.Calls) {
		return nil, &rejection
	}
	return calls, nil
}

// runCalls runs a turn's calls even if the turn spent the last request, token or second.
func (r *run) runCalls(ctx context.Context, calls []*event.ToolCall) (*event.RunStopped, error) {
	if err := r.logBaseline(ctx); err != nil {
		return nil, err
	}
	for _, call := range calls {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if stopped := cmp.Or(r.tally.refusedTooOften(), r.exhausted(callMeter)); stopped != nil {
			return stopped, nil
		}
		timeLeft := r.timeLeft() + lastTurnGrace
		if timeLeft <= 0 {
			return r.exhausted(timeMeter), nil
		}
		logged, err := record(ctx, r, call)
		if err != nil {
			return nil, err
		}
		step, err := r.session.Execute(ctx, r.journal.Summary().Events, logged, session.Live{
			Machine: r.machine, Backend: r.config.Backend, Env: r.instance.Env, TimeLeft: timeLeft,
			Store: func(result *event.ToolResult, blobs []event.Blob) (*event.ToolResult, error) {
				return record(ctx, r, result, blobs...)
			},
		})
		if err != nil {
			return nil, err
		}
		if outcome, ends := session.Ending(step); ends {
			return &event.RunStopped{Outcome: outcome}, nil
		}
	}
	return nil, nil
}
