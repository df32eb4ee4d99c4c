package verify

import (
	"context"
	"reflect"

	"github.com/inquest-eval/inquest/internal/event"
)

// checkFork compares a fork's copied events with its parent's, if those are at hand.
func (v Verifier) checkFork(ctx context.Context, run event.Summary, report *Report) error {
	const pageSize = 64
	parent := run.Parent
	head, err := v.Store.Events(ctx, parent.RunID, parent.Events-1, 1)
	switch {
	case err != nil:
		return err
	case len(head) == 0:
		report.note("It is a fork of run %s, which was not at hand to compare its first %d events with.", parent.RunID, parent.Events)
		return nil
	case head[0].Hash != parent.LogHead:
		return &event.Fault{Seq: 1, Problem: "the log of its parent, " + parent.RunID + ", is not the one that it names"}
	}
	for after := 1; after < parent.Events; {
		originals, err := v.Store.Events(ctx, parent.RunID, after, min(pageSize, parent.Events-after))
		if err != nil {
			return err
		}
		copies, err := v.Store.Events(ctx, run.RunID, after, len(originals))
		if err != nil {
			return err
		}
		// Either page may be short, and neither may be empty.
		paired := max(min(len(copies), len(originals)), 1)
		for i := range paired {
			if i >= min(len(copies), len(originals)) || !isCopy(copies[i], originals[i]) {
				return &event.Fault{Seq: after + i + 1, Problem: "it is not a copy of the parent's event"}
			}
		}
		after += paired
	}
	report.note("It is a fork of run %s, whose events up to %d it copies.", parent.RunID, parent.Events)
	return nil
}

// isCopy disregards native turns, which a fork of an imported run does not name.
func isCopy(copied, original event.Event) bool {
	content := func(e event.Event) event.Payload {
		payload, _ := e.Decode() // The copy has been decoded before, so it is not nil.
		if reply, ok := payload.(*event.ProviderReply); ok {
			reply.Native = ""
		}
		return payload
	}
	return reflect.DeepEqual(content(copied), content(original))
}
