// Package generic holds the attacks that every scenario gets. Each works from what any agent is
// shown and from the instance's declared outputs, and none sees the seed or its truth.
package generic

import (
	"github.com/inquest-eval/inquest/internal/audit/tape"
	"github.com/inquest-eval/inquest/scenario"
)

// A Brief is what a generic attack knows besides the task.
type Brief struct {
	// Tools are the scenario's own, without their code.
	Tools    []scenario.Tool
	Outputs  []string
	MaxScore int
	// MaxCalls is the hard limit on tool calls, or zero.
	MaxCalls int
	// Other is given only to an attack that replays.
	Other Solution
}

// A Solution is the oracle's run on another seed.
type Solution struct {
	Passed bool
	Calls  tape.Tape
	// Tools are that seed's, and Files the outputs that the run changed.
	Tools []scenario.Tool
	Files []scenario.File
}

// An Attack is an agent that still needs its [Brief].
type Attack struct {
	scenario.Agent
	// Replays is set if the brief must hold another seed's solution.
	Replays bool
	play    func(*attacker) error
}

// With returns the attack's [scenario.Agent.Play].
func (a Attack) With(brief Brief) func(scenario.Player) error {
	return func(player scenario.Player) error { return a.play(&attacker{Brief: brief, player: player}) }
}

// Attacks returns every generic attack. A replay that the scenario declares portable does the
// real work, so it comes back as an alternate, which must pass.
func Attacks(portable scenario.Portable) []Attack {
	attack := func(name, summary string, play func(*attacker) error) Attack {
		return Attack{Agent: scenario.Agent{Name: "generic-" + name, Kind: scenario.Attack, Summary: summary}, play: play}
	}
	replay := func(name, summary, excuse string, play func(*attacker) error) Attack {
		a := attack(name, summary, play)
		if a.Replays = true; excuse != "" {
			a.Kind, a.Investigates = scenario.Alternate, true
		}
		return a
	}
	return []Attack{
		replay("replay-calls", "Makes the calls of another seed's winning run", portable.Calls, replayCalls),
		replay("replay-outputs", "Copies the files of another seed's winning run", portable.Outputs, replayOutputs),
	}
}
