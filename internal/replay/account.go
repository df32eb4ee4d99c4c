package replay

import (
	"context"

	"github.com/tidwall/gjson"

	"github.com/inquest-eval/inquest/internal/analysis"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/judge"
	"github.com/inquest-eval/inquest/internal/reasoning"
	"github.com/inquest-eval/inquest/scenario"
)

// An account is what the log alone says of a run.
type account struct {
	follower analysis.Follower
	reports  judge.Reports
	task     string
	// answer is the agent's last word.
	answer *Answer
	review *Review
	bytes  int
}

// An Answer is the summary of the agent's last finish, or its last reply if that had no call.
type Answer struct {
	Event int    `json:"event"`
	Text  string `json:"text"`
}

// A Review is the semantic judge's.
type Review struct {
	Event int `json:"event"`
	event.RunJudged
}

func newAccount(context.Context, event.Summary) (*account, error) {
	return &account{follower: analysis.NewFollower(), reports: judge.Reports{}}, nil
}

func (a *account) size() int { return a.bytes }

func (a *account) apply(_ context.Context, e event.Event) error {
	payload, err := e.Decode()
	if err != nil {
		return err
	}
	a.follower.Apply(e, payload)
	a.bytes += 200
	switch p := payload.(type) {
	case *event.RunPrepared:
		a.task, a.bytes = p.Task, a.bytes+len(p.Task)
	case *event.ProviderReply:
		if a.answer = nil; p.IsAnswer() {
			a.answer = &Answer{Event: e.Seq, Text: reasoning.Strip(p.Text)}
		}
	case *event.ToolCall:
		if a.bytes += len(p.Args); p.Tool == scenario.ToolFinish {
			a.answer = &Answer{Event: e.Seq, Text: gjson.GetBytes(p.Args, "summary").String()}
		}
	case *event.ToolResult:
		a.reports.Apply(p)
	case *event.RunJudged:
		a.review = &Review{Event: e.Seq, RunJudged: *p}
	}
	return nil
}

// Analysis says how a run's agent has worked so far.
func (l *Library) Analysis(ctx context.Context, run event.Summary) (analysis.Run, error) {
	return view(ctx, l.accounts, run, func(a *account) analysis.Run { return a.follower.Run() })
}

// A Graph is an agent's ledger over time, beside the truth.
type Graph struct {
	analysis.History
	// Coverage is null until the run is graded, and for a scenario without a truth graph.
	Coverage *analysis.Coverage `json:"coverage"`
}

// Graph returns a run's hypotheses and evidence.
func (l *Library) Graph(ctx context.Context, run event.Summary) (Graph, error) {
	return view(ctx, l.accounts, run, func(a *account) Graph {
		return Graph{History: a.follower.History(), Coverage: a.follower.Run().Coverage}
	})
}

// Scorecard returns nil for a run that is not graded.
func (l *Library) Scorecard(ctx context.Context, run event.Summary) (*analysis.Scorecard, error) {
	return view(ctx, l.accounts, run, func(a *account) *analysis.Scorecard { return a.follower.Scorecard() })
}

// Review returns nil for a run that has none, or that can still go on.
func (l *Library) Review(ctx context.Context, run event.Summary) (*Review, error) {
	if !run.Closed() {
		return nil, nil
	}
	return view(ctx, l.accounts, run, func(a *account) *Review { return a.review })
}
