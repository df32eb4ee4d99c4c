package analysis

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/inquest-eval/inquest/scenario"
)

// A Scorecard is a [scenario.Scorecard] with its totals, in which every line leads to events.
type Scorecard struct {
	Dimensions []ScoredDimension `json:"dimensions"`
	Deductions []ScoredDeduction `json:"deductions"`
	Path       string            `json:"path,omitempty"`
	Unmet      []string          `json:"unmet,omitempty"`
	Checks     []scenario.Check  `json:"checks,omitempty"`
	// CheckedEvent holds the checks.
	CheckedEvent int `json:"checked_event,omitempty"`
}

// A ScoredDimension is one graded quality.
type ScoredDimension struct {
	ID    string         `json:"id"`
	Title string         `json:"title"`
	Score int            `json:"score"`
	Max   int            `json:"max"`
	Trait scenario.Trait `json:"trait,omitempty"`
	Lines []ScoredLine   `json:"lines"`
}

// A ScoredLine is one thing that earns points.
type ScoredLine struct {
	Title string `json:"title"`
	Score int    `json:"score"`
	Max   int    `json:"max"`
	Why   string `json:"why,omitempty"`
	Trace
}

// A ScoredDeduction is a broken rule.
type ScoredDeduction struct {
	ID     string           `json:"id"`
	Points int              `json:"points"`
	Why    string           `json:"why"`
	Kind   scenario.Mistake `json:"kind"`
	Trace
}

// A Trace leads from points to at least one event.
type Trace struct {
	Events []int `json:"events"`
	Basis  Basis `json:"basis"`
}

// A Basis says how closely events explain some points.
type Basis string

const (
	// ByCalls is the scenario's own word on the calls that won or lost the points.
	ByCalls Basis = "calls"
	// ByChecks leads to the hidden checks, after the last call that changed a file for them.
	ByChecks Basis = "checks"
	// ByWholeRun leads to where the agent stopped. The points are for something that it never did,
	// or for a total such as the calls that it made.
	ByWholeRun Basis = "whole_run"
)

// Scorecard returns nil for a run that is not graded.
func (f Follower) Scorecard() *Scorecard {
	g := f.fold.grade
	if g.card == nil || !f.fold.summary.Closed() {
		return nil
	}
	card := &Scorecard{
		Dimensions: []ScoredDimension{}, Deductions: []ScoredDeduction{},
		Path: g.card.Path, Unmet: g.card.Unmet, Checks: g.checks, CheckedEvent: g.checked,
	}
	trace := func(events []int, words ...string) Trace {
		switch {
		case len(events) > 0:
			return Trace{Events: sortedSet(events), Basis: ByCalls}
		case g.checked > 0 && slices.ContainsFunc(words, g.isAboutChecks):
			return Trace{Events: append(slices.Clone(g.lastChange), g.checked), Basis: ByChecks}
		}
		return Trace{Events: []int{cmp.Or(g.stopped, f.fold.summary.Events)}, Basis: ByWholeRun}
	}
	for _, d := range g.card.Dimensions {
		scored := ScoredDimension{ID: d.ID, Title: cmp.Or(d.Title, d.ID), Trait: g.card.Traits[d.ID], Lines: []ScoredLine{}}
		scored.Score, scored.Max = d.Points()
		for _, line := range d.Lines {
			scored.Lines = append(scored.Lines, ScoredLine{
				Title: line.Title, Score: line.Score, Max: line.Max, Why: line.Why, Trace: trace(line.Events, d.Title, line.Title, line.Why),
			})
		}
		card.Dimensions = append(card.Dimensions, scored)
	}
	for _, d := range g.card.Deductions {
		card.Deductions = append(card.Deductions, ScoredDeduction{
			ID: d.ID, Points: d.Points, Why: d.Why, Kind: kindOf(g.card.Mistakes[d.ID]).kind, Trace: trace(d.Events, d.Why),
		})
	}
	return card
}

// isAboutChecks reports whether a scorecard's text speaks of the hidden checks, or repeats one's detail.
func (g *grade) isAboutChecks(text string) bool {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.Contains(words, "check") || slices.Contains(words, "checks") ||
		slices.ContainsFunc(g.checks, func(check scenario.Check) bool { return text != "" && text == check.Detail })
}
