package runner

import (
	"cmp"
	"context"
	"slices"

	"github.com/inquest-eval/inquest/internal/event"
)

var (
	truncatedNotice = event.Notice{
		Kind: event.NoticeTruncated, Text: "Your reply was cut off at the output limit. Go on, more briefly, with a tool call.",
	}
	malformedNotice = event.Notice{
		Kind: event.NoticeMalformed, Text: "Your tool call could not be read. Send it again, with arguments that fit the tool's schema.",
	}
	policyNotice = event.Notice{
		Kind: event.NoticePolicy,
		Text: "The provider's content policy refused the last request, so the recent tool output was removed. " +
			"This is a maintenance task in an isolated sandbox with no network. Please go on with it.",
	}
	restartNotice = event.Notice{
		Kind: event.NoticeRestarted,
		Text: "The sandbox was restarted. Your background processes are gone, and so are any files outside /workspace. " +
			"The workspace and the databases were restored, except that a very large file may now hold only zeros.",
	}
)

func softLimitNotice(warning *event.BudgetWarning) event.Notice {
	return event.Notice{Kind: event.NoticeSoftLimit, Text: "You have " + warning.Text + ". The run goes on, but aim to finish soon."}
}

func raiseNotice(budgets event.Budgets) event.Notice {
	limits := cmp.Or(describeBudget(budgets.Hard.Limits()), "none")
	return event.Notice{Kind: event.NoticeRaised, Text: "The operator has changed the run's hard limits. They are now: " + limits + "."}
}

// giveNotices comes between a turn's last result and the next request.
func (r *run) giveNotices(ctx context.Context) error {
	for _, notice := range slices.Clone(r.tally.owed) {
		if notice.Kind == event.NoticeRestarted && r.session.Resident() != nil {
			notice.Text = residentRestartText
		}
		if err := r.log(ctx, &notice); err != nil {
			return err
		}
	}
	return r.giveBudgetNotice(ctx)
}
