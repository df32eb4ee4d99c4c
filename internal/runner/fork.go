package runner

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/machine"
	"github.com/inquest-eval/inquest/internal/store"
)

// ErrNoSuchTurn is wrapped by the error for a turn that a run cannot be forked from.
var ErrNoSuchTurn = errors.New("it cannot be forked there")

// Fork stores new runs, all or none, that hold a parent's first turns. [Runner.Run] goes on with each.
func Fork(ctx context.Context, runs store.Store, platformVersion string, parent event.Summary, turn int, specs ...Spec) error {
	kept, err := throughTurn(ctx, runs, parent, turn)
	if err != nil {
		return err
	}
	same, err := sameModelSince(ctx, runs, parent, len(kept))
	if err != nil {
		return err
	}
	var then event.Summary
	var history machine.History
	for _, k := range kept {
		then.Apply(k.Event, k.payload)
		if result, ok := k.payload.(*event.ToolResult); ok {
			history.Apply(result)
		}
	}
	if gap := history.Gap(then); gap != "" && then.Usage.ToolCalls > 0 {
		return fmt.Errorf("%w: %w, since %s", ErrNoSuchTurn, errLost, gap)
	}
	from := event.Parent{RunID: parent.RunID, Turn: turn, Events: then.Events, LogHead: then.LogHead}
	logOf := func(spec Spec) []decoded {
		started := spec.Started(platformVersion)
		// The copied briefing names the parent's first budgets, so a change is an event of its own.
		budgets := started.Budgets
		started.Parent, started.Budgets = &from, kept[0].payload.(*event.RunStarted).Budgets
		now := event.Event{Time: time.Now(), Agent: event.MainAgent}
		log := append([]decoded{{now, started}}, kept[1:]...)
		now.ActiveMillis = kept[len(kept)-1].ActiveMillis
		log = append(log, decoded{now, &event.RunForked{SameModel: same && sameModel(parent, started.Identity)}})
		if budgets != then.Budgets {
			log = append(log, decoded{now, &event.BudgetRaised{Budgets: budgets}})
		}
		return log
	}
	return runs.AppendAll(ctx, func(yield func(store.Entry, error) bool) {
		for _, spec := range specs {
			journal := store.NewJournal(runs, spec.RunID, nil)
			for _, k := range logOf(spec) {
				if reply, ok := k.payload.(*event.ProviderReply); ok && parent.Imported {
					reply.Native = "" // The archive left it out.
				}
				entry, _, err := journal.Draft(k.Event, k.payload)
				if entry.Summary.Owner = spec.Owner; !yield(entry, err) {
					return
				}
			}
		}
	})
}

// sameModelSince reports whether a run's own agent is the one that played up to an event, which
// it need not be in a fork.
func sameModelSince(ctx context.Context, runs store.Reader, run event.Summary, seq int) (bool, error) {
	if run.Parent == nil {
		return true, nil
	}
	for e, err := range store.Log(ctx, runs, run.RunID) {
		if err != nil {
			return false, err
		}
		if e.Seq <= seq || e.Type != new(event.RunForked).Type() {
			continue
		}
		if payload, err := e.Decode(); err != nil || !payload.(*event.RunForked).SameModel {
			return false, err
		}
	}
	return true, nil
}

// sameModel is strict, since a provider may tie a turn's signatures to its endpoint and account.
func sameModel(parent event.Summary, next event.Identity) bool {
	if parent.Inference == nil || next.Inference == nil {
		return parent.Agent == next.Agent
	}
	return parent.Agent == next.Agent && parent.Inference.BaseURL == next.Inference.BaseURL && reflect.DeepEqual(parent.Access, next.Access)
}

type decoded struct {
	event.Event
	payload event.Payload
}

// throughTurn returns a run's events up to the last one that answers a turn. Turn 0 is the briefing.
func throughTurn(ctx context.Context, runs store.Store, parent event.Summary, turn int) ([]decoded, error) {
	if turn < 0 || int64(turn) > parent.Usage.Turns {
		return nil, fmt.Errorf("%w: its turns are 0 to %d", ErrNoSuchTurn, parent.Usage.Turns)
	}
	var events []decoded
	var at tally
	end, journal := 0, store.NewJournal(runs, parent.RunID, nil)
log:
	for e, err := range store.Log(ctx, runs, parent.RunID) {
		if err != nil {
			return nil, err
		}
		payload, err := journal.Follow(e)
		if err != nil {
			return nil, err
		}
		events = append(events, decoded{e, payload})
		if journal.Summary().Usage.Turns < int64(turn) {
			at.apply(e.Seq, payload)
			continue
		}
		switch p := payload.(type) {
		case *event.ProviderRequest, *event.ContextCompacted:
			break log
		case *event.RunStopped:
			if p.Outcome != event.BudgetExhausted {
				at.ending = p
			}
			break log
		case *event.RunPrepared, *event.ProviderReply, *event.ToolCallInvalid, *event.ToolResult:
			end = e.Seq
		}
		at.apply(e.Seq, payload)
	}
	switch {
	case end == 0:
		return nil, fmt.Errorf("%w: it has not got as far as its task", ErrNoSuchTurn)
	case at.ending != nil:
		return nil, fmt.Errorf("%w: turn %d ended it, so choose an earlier one", ErrNoSuchTurn, turn)
	}
	return events[:end], nil
}
