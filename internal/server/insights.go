package server

import (
	"cmp"
	"context"

	"github.com/inquest-eval/inquest/internal/analysis"
	"github.com/inquest-eval/inquest/internal/archive"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/replay"
)

// A RunScorecard has no scorecard until its run is graded.
type RunScorecard struct {
	Scorecard *analysis.Scorecard `json:"scorecard"`
	Censored  bool                `json:"censored" doc:"A hard limit ended the run, so the score is only what it had earned by then."`
}

// A RunReview has no review until its run has ended, nor without a judge.
type RunReview struct {
	Review *replay.Review `json:"review"`
}

// A WorkspaceDiff is how the workspace differed from the instance just after an event.
type WorkspaceDiff struct {
	Event int `json:"event"`
	archive.Diff
}

type diffQuery struct {
	RunPath
	Event int `query:"event" minimum:"1" maximum:"2000000000" doc:"The default is the last."`
	Turn  int `query:"turn" default:"-1" minimum:"-1" maximum:"2000000000" doc:"The end of this turn, in place of an event."`
}

func (s *Server) addInsightRoutes() {
	addInsight(s, "analysis", "Analyse a run, as far as it has got", s.library.Analysis)
	addInsight(s, "graph", "Get a run's hypotheses and evidence with every revision, and its coverage of the truth", s.library.Graph)
	addInsight(s, "report", "Get what a run's agent wrote for its reader", s.library.Report)
	addInsight(s, "scorecard", "Get a run's scorecard, with the events behind each line", func(ctx context.Context, run event.Summary) (RunScorecard, error) {
		card, err := s.library.Scorecard(ctx, run)
		return RunScorecard{Scorecard: card, Censored: run.Finished() && *run.Outcome == event.BudgetExhausted}, err
	})
	addInsight(s, "review", "Get the semantic judge's review", func(ctx context.Context, run event.Summary) (RunReview, error) {
		review, err := s.library.Review(ctx, run)
		return RunReview{Review: review}, err
	})
	addInsight(s, "world", "Get the gate's remaining gaps, and the incident's service level by event", func(ctx context.Context, run event.Summary) (replay.World, error) {
		return inTurn(ctx, s.replays, func() (replay.World, error) { return s.library.World(ctx, run) })
	})
	register(s, User, bulky("GET /runs/{run}/diff", "getDiff", "Compare the workspace at an event with the instance"), s.getDiff)
}

func addInsight[T any](s *Server, name, summary string, of func(context.Context, event.Summary) (T, error)) {
	register(s, User, bulky("GET /runs/{run}/"+name, "get"+capital(name), summary), onRun(s, func(ctx context.Context, run event.Summary) (T, error) {
		insight, err := of(ctx, run)
		return insight, explainFault(err)
	}))
}

func (s *Server) getDiff(ctx context.Context, in *diffQuery) (*reply[WorkspaceDiff], error) {
	run, err := s.findRun(ctx, in.RunID)
	if err != nil {
		return nil, err
	}
	seq := cmp.Or(in.Event, run.Events)
	switch {
	case in.Event > 0 && in.Turn >= 0:
		return nil, refuse(codeInvalid, "give event or turn, not both").at("query.turn")
	case in.Event > run.Events:
		return nil, refuse(codeInvalid, "the run's events are 1 to %d", run.Events).at("query.event")
	case int64(in.Turn) > run.Usage.Turns:
		return nil, refuse(codeInvalid, "the run's turns are 0 to %d", run.Usage.Turns).at("query.turn")
	case in.Turn >= 0:
		rows, err := s.library.Outline(ctx, run)
		if err != nil {
			return nil, explainFault(err)
		}
		seq = replay.EndOfTurn(rows[:run.Events], in.Turn)
	}
	diff, err := inTurn(ctx, s.replays, func() (archive.Diff, error) { return s.library.Diff(ctx, run, seq) })
	return replyWith(WorkspaceDiff{Event: seq, Diff: diff}, explainFault(err))
}
