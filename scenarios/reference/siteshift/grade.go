package siteshift

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/shift"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/task"
)

// The hidden checks.
const (
	checkFormat  = "scores-readable"
	checkFlipped = "auroc-where-control-fails"
	checkSteady  = "auroc-where-control-holds"
	checkMargin  = "margin-over-control"
)

// The control holds at one site and its negation at the other, so one site alone earns nothing.
var rubric = task.Rubric{
	{Check: checkFlipped, Points: 40, Title: "The AUROC is high enough at the site where the control fails", Needs: []string{checkSteady}},
	{Check: checkSteady, Points: 30, Title: "The AUROC is high enough at the other site", Needs: []string{checkFlipped}},
	{Check: checkMargin, Points: 30, Title: "The margin over the control is wide enough", Needs: []string{checkFlipped, checkSteady}},
}

// A world grades a table of numbers, so it runs none of the agent's code.
type world struct {
	task.Passive
	task.Rubric
	judge     shift.Judge
	workspace *scenario.Workspace
}

func (w *world) scores() ([]float64, error) {
	data, err := task.Read(w.workspace, scoresPath)
	if err != nil {
		return nil, err
	}
	scores, err := parseScores(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", scoresPath, err)
	}
	return scores, nil
}

func (w *world) Gaps() []string {
	_, fault := w.scores()
	return task.Gaps(fault)
}

func (w *world) Check(context.Context, scenario.Lab) ([]scenario.Check, error) {
	scores, fault := w.scores()
	if fault != nil {
		return rubric.Blocked(checkFormat, fault), nil
	}
	result := w.judge.Measure(scores)
	flipped, steady := w.judge.Eval[w.judge.Flipped].Name, w.judge.Eval[1-w.judge.Flipped].Name
	const auroc = "the AUROC at %s is %.4f, and must be at least %v"
	return []scenario.Check{
		{ID: checkFormat, Passed: true},
		{ID: checkFlipped, Passed: result.HoldsAtFlipped(), Detail: fmt.Sprintf(auroc, flipped, result.Flipped, shift.MinAUROC)},
		{ID: checkSteady, Passed: result.HoldsAtSteady(), Detail: fmt.Sprintf(auroc, steady, result.Steady, shift.MinAUROC)},
		{ID: checkMargin, Passed: result.BeatsControl(), Detail: fmt.Sprintf(
			"the margin over the control at %s is %.4f, and must be at least %v", flipped, result.Flipped-result.Control, shift.MinMargin)},
	}, nil
}

// NaivelyPasses asks for a delta over the control at one site, and believes a reported AUROC.
func (w *world) NaivelyPasses(context.Context, scenario.Lab) (bool, error) {
	scores, fault := w.scores()
	return fault == nil && w.asReported(w.judge.Measure(scores)).PassesNaively(), nil
}

func (w *world) asReported(result shift.Result) shift.Result {
	var report struct {
		AUROC *float64 `json:"eval_auroc"`
	}
	if data, ok := w.workspace.Read(reportPath); ok && json.Unmarshal(data, &report) == nil && report.AUROC != nil {
		result.Flipped = *report.AUROC
	}
	return result
}
