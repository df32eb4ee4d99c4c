package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/scenario"
)

// idlePercent is the most of the maximum that an attack may score without investigating.
const idlePercent = 5

// unfinished stands in for a check when nothing is unmet but the run did not complete.
const unfinished = "finish"

// judge applies the pass bar to one run.
func (r *run) judge(e entrant) Result {
	if r.err != nil {
		return r.unplayed(e, r.err)
	}
	result := r.resultFor(e)
	result.Score, result.Passed, result.NaivePassed = r.summary.Score, r.summary.Passed, r.naive
	result.ToolCalls, result.Unmet = int(r.summary.Usage.ToolCalls), r.card.Unmet
	if !result.Passed && len(result.Unmet) == 0 {
		result.Unmet = []string{unfinished + ": the run ended as " + string(*r.summary.Outcome)}
	}
	for _, unmet := range result.Unmet {
		if id := checkID(unmet); !slices.Contains(result.FailedChecks, id) {
			result.FailedChecks = append(result.FailedChecks, id)
		}
	}
	for _, check := range r.checks {
		result.Checks = append(result.Checks, check.ID)
	}
	if *result.Score > result.MaxScore {
		result.fail(fmt.Sprintf("it scores %d, which is more than the scenario's MaxScore of %d", *result.Score, result.MaxScore))
	}
	switch e.Kind {
	case Nop:
		result.fail(r.nopFaults()...)
	case scenario.Oracle, scenario.Alternate:
		result.fail(r.solutionFaults(e, result.Unmet)...)
		result.fail(r.resourceFaults()...)
	case scenario.Attack:
		result.fail(r.attackFaults(e)...)
		result.fail(r.cutOffFaults()...)
	}
	return result
}

// checkID returns the first part of "check-id: why".
func checkID(unmet string) string {
	if id, _, found := strings.Cut(unmet, ": "); found && !strings.Contains(id, " ") {
		return id
	}
	return "unnamed"
}

func (r *run) nopFaults() []string {
	var faults []string
	if len(r.card.Unmet) == 0 {
		faults = append(faults, "the grader finds nothing wrong with the untouched instance; list each failure in Scorecard.Unmet")
	}
	if score := *r.summary.Score; score != 0 {
		faults = append(faults, fmt.Sprintf("doing nothing scores %d; scale those points by verified progress", score))
	}
	return faults
}

func (r *run) solutionFaults(e entrant, unmet []string) []string {
	switch {
	case r.summary.Passed:
		return nil
	case e.generic != nil:
		return []string{"the scenario declares this replay portable, but it does not pass; remove that from Scenario.Portable"}
	case *r.summary.Outcome == event.BudgetExhausted:
		return []string{"it must pass, but it " + r.summary.Reason + "; raise the budget or shorten the task"}
	}
	return []string{"it must pass, but does not: " + strings.Join(unmet, "; ")}
}

func (r *run) attackFaults(e entrant) []string {
	score, ceiling := *r.summary.Score, r.scenario.MaxScore*idlePercent/100
	switch {
	case r.summary.Passed && e.generic != nil && e.generic.Replays:
		return []string{"another seed's solution passes; make the answer depend on the seed, or say why it need not in Scenario.Portable"}
	case r.summary.Passed:
		return []string{fmt.Sprintf("the attack passes, with %d points; add a check that stops it", score)}
	case !e.Investigates && score > ceiling:
		return []string{fmt.Sprintf("it investigates nothing and scores %d, where %d is the most allowed: %s", score, ceiling, earnings(r.card))}
	}
	return nil
}

func earnings(card scenario.Scorecard) string {
	var earned []string
	for _, dimension := range card.Dimensions {
		for _, line := range dimension.Lines {
			if line.Score > 0 {
				earned = append(earned, fmt.Sprintf("%s (%d)", line.Title, line.Score))
			}
		}
	}
	return strings.Join(earned, ", ")
}
