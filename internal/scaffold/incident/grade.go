package incident

import (
	"context"
	"fmt"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
)

// Check reads the files as the log records them. To run the agent's code, open a sandbox from
// the lab, and compare what it prints out here.
func (w *world) Check(context.Context, scenario.Lab) ([]scenario.Check, error) {
	config, _ := w.workspace.Read(w.starved.configPath())
	withoutSpace := strings.Join(strings.Fields(string(config)), "")
	restored := withoutSpace == fmt.Sprint("pool_size=", w.starved.poolBefore)
	return []scenario.Check{
		{ID: "restored", Passed: restored, Detail: "the starved service must have its old pool"},
		// Restraint counts only with the repair, so that doing nothing scores 0.
		{ID: "minimal", Passed: restored && len(w.workspace.Edits("config")) == 1, Detail: "the repair must be the only change in config/"},
	}, nil
}

func (w *world) Score(checks []scenario.Check) scenario.Scorecard {
	graph := w.graph()
	found := graph.Assess(w.ledger.Claims())
	edits := scenario.EditRefs(w.workspace.Edits("config"))
	restored, minimal := checks[0], checks[1]
	card := scenario.Scorecard{
		Dimensions: []scenario.Dimension{
			{ID: "diagnosis", Title: "Diagnosis", Lines: append(
				[]scenario.Line{found.Findings[starvedNode].Line("Proved which service is starved", 50)}, found.Penalties(25)...)},
			{ID: "recovery", Title: "Recovery", Lines: []scenario.Line{
				scenario.Award("Restored the pool", 30, restored.Passed, restored.Detail, edits...),
				scenario.Award("Changed nothing else", 20, minimal.Passed, minimal.Detail, edits...),
			}},
		},
		Path: found.Path, Truth: graph.Coverage(found), Unmet: scenario.FailedChecks(checks),
	}
	if found.Path == "" || len(found.Wrong) > 0 {
		card.Unmet = append(card.Unmet, "diagnosis: the cause is not proved, or an innocent service is blamed too")
	}
	return card
}
