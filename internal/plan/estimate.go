package plan

import (
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
)

// A PlannedRun is one run of a batch that is not played.
type PlannedRun struct {
	event.Placement
	Scenario string        `json:"scenario"`
	Seed     draw.Seed     `json:"seed"`
	Repeat   int           `json:"repeat"`
	Size     scenario.Size `json:"size"`
	Agent    string        `json:"agent"`
	Label    string        `json:"label"`
	Budgets  event.Budgets `json:"budgets"`
	// MeanTokens is over EarlierRuns: graded ones of the same agent, scenario and size.
	MeanTokens  *int64 `json:"mean_tokens"`
	EarlierRuns int64  `json:"earlier_runs"`
}

// Estimate lists runs with the tokens that earlier ones took.
func Estimate(specs []runner.Spec, earlier []event.Summary) []PlannedRun {
	type kind struct {
		agent, scenario, version string
		size                     scenario.Size
	}
	counts, sums := map[kind]int64{}, map[kind]int64{}
	for _, run := range earlier {
		if tokens, known := run.Usage.Total(); known && run.Score != nil && !run.Deleted && run.Parent == nil {
			k := kind{run.Agent, run.Scenario, run.ScenarioVersion, run.Size}
			counts[k], sums[k] = counts[k]+1, sums[k]+tokens
		}
	}
	planned := make([]PlannedRun, len(specs))
	for i, spec := range specs {
		k := kind{spec.Agent.Name, spec.Scenario.Name, spec.Scenario.Version, spec.Size}
		planned[i] = PlannedRun{
			Placement: spec.Placement, Scenario: k.scenario, Seed: spec.Seed, Repeat: spec.Repeat, Size: k.size,
			Agent: k.agent, Label: spec.Label, Budgets: spec.Started("").Budgets, EarlierRuns: counts[k],
		}
		if counts[k] > 0 {
			planned[i].MeanTokens = new(sums[k] / counts[k])
		}
	}
	return planned
}
