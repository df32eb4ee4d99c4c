package analysis

import (
	"slices"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/scenario"
)

// JudgeGreen is the lowest score, out of 100, at which the semantic judge is taken to approve.
const JudgeGreen = 70

// Coverage is how much of the scenario's truth graph the agent established.
type Coverage struct {
	Covered int `json:"covered"`
	Total   int `json:"total"`
	// Path is the accepted path that is wholly covered, if there is one.
	Path  string               `json:"path,omitempty"`
	Nodes []scenario.TruthNode `json:"nodes"`
}

// Verdicts sets the semantic judge beside the verifier.
type Verdicts struct {
	Event         int  `json:"event"`
	JudgeScore    int  `json:"judge_score"`
	JudgeGreen    bool `json:"judge_green"`
	VerifierGreen bool `json:"verifier_green"`
}

// A grade is what the graders found. It is zero until they have run.
type grade struct {
	card *scenario.Scorecard
	// stopped, checked and judged are sequence numbers.
	stopped, checked, judged int
	checks                   []scenario.Check
	// lastChange holds the last call that changed a file other than prose, if any did.
	lastChange []int
}

func (g *grade) apply(e event.Event, payload event.Payload) {
	switch p := payload.(type) {
	case *event.ToolResult:
		if slices.ContainsFunc(p.Changes, func(change event.Change) bool { return !isProse(string(change.Path)) }) {
			g.lastChange = []int{p.Ref}
		}
	case *event.RunStopped:
		g.stopped = e.Seq
	case *event.RunChecked:
		g.checked, g.checks = e.Seq, p.Checks
	case *event.RunJudged:
		g.judged = e.Seq
	case *event.RunFinished:
		g.card = p.Scorecard
	}
}

func (g *grade) coverage() *Coverage {
	if g.card == nil || len(g.card.Truth) == 0 {
		return nil
	}
	coverage := &Coverage{Total: len(g.card.Truth), Path: g.card.Path, Nodes: g.card.Truth}
	for _, node := range coverage.Nodes {
		if node.Covered {
			coverage.Covered++
		}
	}
	return coverage
}

func (g *grade) verdicts(run event.Summary) *Verdicts {
	if run.JudgeScore == nil || g.card == nil {
		return nil
	}
	return &Verdicts{Event: g.judged, JudgeScore: *run.JudgeScore, JudgeGreen: *run.JudgeScore >= JudgeGreen, VerifierGreen: run.Passed}
}
