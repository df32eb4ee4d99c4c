// Package agents plays The Terminal Repository. It cannot import the scenario, so its agents
// know only the task and their tool results.
package agents

import "github.com/inquest-eval/inquest/scenario"

// All returns the scenario's built-in agents.
func All() []scenario.Agent {
	return []scenario.Agent{
		{Name: "oracle", Kind: scenario.Oracle, Summary: "Knows the kinds of defect, and works out the instance from its evidence", Play: oracle},
	}
}
