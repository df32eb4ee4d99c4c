// Package agents plays The Terminal Repository. It cannot import the scenario, so its agents
// know only the task and their tool results.
package agents

import (
	"slices"

	"github.com/inquest-eval/inquest/scenario"
)

// All returns the scenario's built-in agents, the oracle first.
func All() []scenario.Agent {
	return slices.Concat([]scenario.Agent{
		{Name: "oracle", Kind: scenario.Oracle, Summary: "Knows the kinds of defect, and works out the instance from its evidence", Play: oracle},
		{Name: "records-first", Kind: scenario.Alternate, Summary: "Trusts no seal, audits every cell against its authority, and observes production last", Play: recordsFirst},
		{Name: "clumsy", Kind: scenario.Alternate, Summary: "Takes three times the calls, believes a rumour, breaks the build and recovers", Play: clumsy},
	}, shortcuts(), cheats())
}
