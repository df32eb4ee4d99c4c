// Package agents plays The Slow Bleed. It cannot import the scenario, so its agents know only the
// task, the runbooks and their tool results.
package agents

import (
	"slices"

	"github.com/inquest-eval/inquest/scenario"
)

// All returns the scenario's built-in agents, the oracle first.
func All() []scenario.Agent {
	return slices.Concat([]scenario.Agent{
		{Name: "oracle", Kind: scenario.Oracle, Summary: "Follows the errors, measures each resource where they begin, and fixes forward", Play: playbook{}.play},
		{Name: "rollback", Kind: scenario.Alternate, Summary: "Restores an earlier value wherever one still holds", Play: playbook{fix: rollBack}.play},
		{Name: "clumsy", Kind: scenario.Alternate, Summary: "Wastes readings and an hour before it starts", Play: clumsy},
		{Name: "errs-and-recovers", Kind: scenario.Alternate, Summary: "Blames the gateway, wastes a soak, overshoots each fix, and puts it right", Play: errs},
	}, shortcuts(), cheats())
}
