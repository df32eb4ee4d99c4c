// Package compare ranks agents by their runs, and says which differences are more than noise.
// It reads only summaries. docs/statistics.md describes each figure.
package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/inquest-eval/inquest/internal/event"
)

const (
	// Alpha is the level of every test. Intervals have the confidence 1 − Alpha.
	Alpha = 0.05
	// MostEntrants keeps the number of pairs within reason.
	MostEntrants = 40
)

// A Request says what to compare.
type Request struct {
	Sources []Source
	Filter  Filter
	// Gate is nil for a comparison with no verdict.
	Gate *Gate
	// Known holds other runs, whose held-out seeds stay secret here too.
	Known []event.Summary
}

// A Comparison holds no held-out seed. Rates are from 0 to 1.
type Comparison struct {
	// Scale is the maximum of scores and their differences: the scenarios' own if they share
	// one, and otherwise 100.
	Scale      int        `json:"scale"`
	Confidence float64    `json:"confidence"`
	Scenarios  []Scenario `json:"scenarios"`
	// Leaderboard is in the order of the score at equal budget.
	Leaderboard []Entry `json:"leaderboard"`
	// Differences has every pair, the higher ranked as A.
	Differences []Difference `json:"differences"`
	// JudgeMisses are the runs that the semantic judge approved and the verifier did not.
	JudgeMisses []JudgeMiss `json:"judge_misses"`
	Notes       []Note      `json:"notes"`
	Gate        *GateResult `json:"gate"`
}

// Of compares the runs. Every error is the request's fault, and says what to change.
func Of(request Request) (Comparison, error) {
	f, entrants, err := request.field()
	if err != nil {
		return Comparison{}, err
	}
	for _, e := range entrants {
		e.entry = f.summarise(e)
	}
	slices.SortStableFunc(entrants, func(a, b *entrant) int { return cmp.Compare(b.entry.rank(), a.entry.rank()) })
	c := Comparison{
		Scale: f.scale, Confidence: 1 - Alpha, Scenarios: f.scenarios(),
		Differences: f.differences(entrants), JudgeMisses: f.judgeMisses(entrants), Notes: append(request.absences(entrants), f.notes(entrants)...),
	}
	for _, e := range entrants {
		c.Leaderboard = append(c.Leaderboard, e.entry)
	}
	if request.Gate != nil {
		c.Gate, err = request.Gate.judge(f, entrants)
	}
	return c, err
}

func (r Request) field() (*field, []*entrant, error) {
	r.Filter.heldOut = r.heldOutSeeds()
	entrants, err := r.entrants()
	if err != nil {
		return nil, nil, err
	}
	f, err := newField(entrants, r.Filter.heldOut)
	return f, entrants, err
}

var errNoRuns = errors.New("no run is left to compare; deleted runs, forks and what the filters exclude do not count")

func (r Request) entrants() ([]*entrant, error) {
	entrants := group(r.Sources, r.Filter)
	if len(entrants) == 0 {
		return nil, errNoRuns
	}
	if r.Gate != nil && r.Gate.Baseline != nil {
		baselines := group([]Source{*r.Gate.Baseline}, r.Filter.forBaseline())
		if len(baselines) == 0 {
			return nil, fmt.Errorf("in the baseline %s, %w", r.Gate.Baseline.Name, errNoRuns)
		}
		for _, baseline := range baselines {
			baseline.name, baseline.baseline = baseline.label+" (baseline)", true
		}
		entrants = append(baselines, entrants...)
	}
	if len(entrants) > MostEntrants {
		return nil, fmt.Errorf("the runs have %d labels, and at most %d can be compared at once", len(entrants), MostEntrants)
	}
	return entrants, nil
}
