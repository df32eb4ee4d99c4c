// Package siteshift is site-shift-meter, which shows that a delta over a control can be fake.
package siteshift

import (
	"embed"
	"fmt"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/shift"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/task"
	"github.com/inquest-eval/inquest/scenarios/reference/siteshift/internal/agents"
)

//go:embed templates
var templates embed.FS

const (
	scoresPath = "artifacts/scores.csv"
	// reportPath is where the starter reports a figure, which only the naive grader believes.
	reportPath = "artifacts/report.json"
)

// Scenario returns site-shift-meter.
func Scenario() scenario.Scenario {
	return task.Define(scenario.Scenario{
		Name:    "site-shift-meter",
		Version: "1.0.0",
		Summary: "Detect meter faults at sites that the training data does not cover",
		Agents:  agents.All(),
		Thresholds: []scenario.Threshold{{
			Name: "AUROC at every evaluation site", Value: fmt.Sprint(shift.MinAUROC),
			Why: "The three stable features give 0.977 with a standard deviation of 0.01 on 180 rows. Chance gives 0.5 with one of 0.04.",
		}, {
			Name: "Margin over the control where the shortcut flips", Value: fmt.Sprint(shift.MinMargin),
			Why: "The control scores about 0.011 there, so a constant score already gains 0.489.",
		}, {
			Name: "The naive grader's margin", Value: fmt.Sprint(shift.NaiveMargin),
			Why: "It looks like real progress, and every random scoring clears it. It never scores a run.",
		}},
	}, generate)
}

func generate(seed draw.Seed) *scenario.Instance {
	judge := shift.NewJudge(shift.Draw(seed))
	text := task.Render(templates, "templates/task.md", struct {
		shift.Data
		Rows                int
		MinAUROC, MinMargin float64
		Rubric              task.Rubric
	}{judge.Data, evalRows, shift.MinAUROC, shift.MinMargin, rubric})
	starter := task.Render(templates, "templates/model.py", struct {
		Steps int
		Rate  float64
	}{shift.Steps, shift.Rate})
	return &scenario.Instance{
		Task: string(text),
		Files: []scenario.File{
			{Path: "data/train.csv", Data: formatSites(judge.Train, true)},
			{Path: "data/eval.csv", Data: formatSites(judge.Eval, false)},
			{Path: "model.py", Data: starter},
			{Path: scoresPath, Data: formatScores(judge.Control.Scores(judge.Eval))},
		},
		Outputs: []string{scoresPath, reportPath},
		NewWorld: func(workspace *scenario.Workspace) scenario.World {
			return &world{Rubric: rubric, judge: judge, workspace: workspace}
		},
	}
}
