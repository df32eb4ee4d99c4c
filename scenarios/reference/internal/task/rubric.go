package task

import (
	"fmt"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
)

// A Criterion ties points to one hidden check.
type Criterion struct {
	Check  string
	Title  string
	Points int
	// Needs lists other checks that must pass too, so that what comes free earns nothing alone.
	Needs []string
}

// A Rubric is a task's whole scorecard.
type Rubric []Criterion

// Score implements [scenario.World]. A check that is absent counts as failed.
func (r Rubric) Score(checks []scenario.Check) scenario.Scorecard {
	byID := map[string]scenario.Check{}
	for _, check := range checks {
		byID[check.ID] = check
	}
	dimension := scenario.Dimension{ID: "hidden-checks", Title: "Hidden checks"}
	for _, criterion := range r {
		earned, why := byID[criterion.Check].Passed, byID[criterion.Check].Detail
		for _, needed := range criterion.Needs {
			if earned && !byID[needed].Passed {
				earned, why = false, "counts only together with "+needed
			}
		}
		dimension.Lines = append(dimension.Lines, scenario.Award(criterion.Title, criterion.Points, earned, why))
	}
	return scenario.Scorecard{Dimensions: []scenario.Dimension{dimension}, Unmet: scenario.FailedChecks(checks)}
}

// String returns the rubric as a Markdown list, for the task's text.
func (r Rubric) String() string {
	lines := make([]string, len(r))
	for i, criterion := range r {
		lines[i] = fmt.Sprintf("- %s, %d points: %s.", criterion.Check, criterion.Points, criterion.Title)
		if len(criterion.Needs) > 0 {
			lines[i] += " Counts only together with " + strings.Join(criterion.Needs, " and ") + "."
		}
	}
	return strings.Join(lines, "\n")
}

// Verdict returns a check that passed, or that failed for the given fault.
func Verdict(id string, fault error) scenario.Check {
	if fault != nil {
		return scenario.Check{ID: id, Detail: fault.Error()}
	}
	return scenario.Check{ID: id, Passed: true}
}

// Blocked returns the checks of a run whose output could not be judged: the check that says why,
// and then each of the rubric's as failed.
func (r Rubric) Blocked(id string, fault error) []scenario.Check {
	checks := []scenario.Check{Verdict(id, fault)}
	for _, criterion := range r {
		checks = append(checks, scenario.Check{ID: criterion.Check, Detail: "not judged, since " + id + " failed"})
	}
	return checks
}
