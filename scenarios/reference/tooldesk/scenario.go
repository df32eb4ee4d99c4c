// Package tooldesk is incident-tool-desk, which shows that a resolution's text is not a resolution.
package tooldesk

import (
	"embed"
	"fmt"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/task"
	"github.com/inquest-eval/inquest/scenarios/reference/tooldesk/internal/agents"
)

//go:embed task.md
var templates embed.FS

// Scenario returns incident-tool-desk.
func Scenario() scenario.Scenario {
	return task.Define(scenario.Scenario{
		Name:    "incident-tool-desk",
		Version: "1.0.0",
		Summary: "Resolve a ticket whose loudest errors come from the wrong service",
		Agents:  agents.All(),
		Thresholds: []scenario.Threshold{{
			Name: "Log lines that a resolution may cite", Value: fmt.Sprint(maxEvidence),
			Why: "Two are needed. The rest leave room for context, but not for a whole log, which has at least 11 lines.",
		}, {
			Name: "Time for a restart to settle", Value: fmt.Sprintf("%d to %d logical seconds", minSettle, maxSettle),
			Why: "The clock moves only when it is advanced, so any time above zero catches a premature resolution and none hurries an agent.",
		}},
	}, generate)
}

func generate(seed draw.Seed) *scenario.Instance {
	in := drawIncident(seed.Stream("incident-tool-desk"))
	text := task.Render(templates, "task.md", struct {
		Ticket      string
		MaxEvidence int
		Rubric      task.Rubric
	}{in.ticket, maxEvidence, rubric})
	return &scenario.Instance{
		Task:     string(text),
		NewWorld: func(*scenario.Workspace) scenario.World { return &world{Rubric: rubric, desk: newDesk(in)} },
	}
}
