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

// refusedTooOften returns the run's end if the agent keeps calling finish in vain.
func (t *tally) refusedTooOften() *event.RunStopped {
	if t.refusedFinishes < maxRefusedFinishes {
		return nil
	}
	return &event.RunStopped{Outcome: event.GaveUp, Reason: fmt.Sprintf("finish was refused %d times in a row", maxRefusedFinishes)}
}

// idleTooLong returns the run's end if the agent makes no valid calls. It is for between turns.
func (t *tally) idleTooLong() *event.RunStopped {
	if t.idleReplies < maxIdleReplies {
		return nil
	}
	return &event.RunStopped{Outcome: event.GaveUp, Reason: fmt.Sprintf("%d replies in a row had no valid call", maxIdleReplies)}
}
