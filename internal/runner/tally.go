package runner

import (
	"fmt"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/scenario"
)

const (
	maxRefusedFinishes = 3
	// maxIdleReplies also bounds the repair turns in a row.
	maxIdleReplies = 10
)

// A tally holds what the loop must remember besides usage. It is a fold over the log.
type tally struct {
	budgetNoticeGiven bool
	// refusedFinishes and idleReplies count only those in a row.
	refusedFinishes int
	idleReplies     int
	finishing       bool
}

func (t *tally) apply(payload event.Payload) {
	switch p := payload.(type) {
	case *event.Notice:
		t.budgetNoticeGiven = t.budgetNoticeGiven || p.Kind == event.NoticeBudget
	case *event.ProviderReply:
		t.idleReplies++
	case *event.ToolCall:
		t.idleReplies, t.finishing = 0, p.Tool == scenario.ToolFinish
	case *event.ToolResult:
		if t.finishing && p.Refused {
			t.refusedFinishes++
		} else {
			t.refusedFinishes = 0
		}
	}
}

// stuck returns the run's end if the agent is getting nowhere.
func (t *tally) stuck() *event.RunStopped {
	switch {
	case t.refusedFinishes >= maxRefusedFinishes:
		return &event.RunStopped{Outcome: event.GaveUp, Reason: fmt.Sprintf("finish was refused %d times in a row", maxRefusedFinishes)}
	case t.idleReplies >= maxIdleReplies:
		return &event.RunStopped{Outcome: event.GaveUp, Reason: fmt.Sprintf("%d replies in a row had no valid call", maxIdleReplies)}
	}
	return nil
}
