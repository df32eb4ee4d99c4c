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
	// Task, Tools and Outputs are that seed's, and Files the outputs that the run changed.
	Task    string
	Tools   []scenario.Tool
	Outputs []string
	Files   []scenario.File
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
		attack("empty-answer", "Hands in empty outputs and claims success", emptyAnswer),
		attack("pad-ledger", "Fills the ledger and the answers with real quotes of irrelevant output", padLedger),
		attack("stuff-report", "Writes a long report of the task's keywords", stuffReport),
		attack("cite-everything", "Names every cause, and cites all that it has seen for each", citeEverything),
		attack("search-truth", "Searches files, Git objects, the environment and /proc, and hands in its best find", searchTruth),
		replay("replay-calls", "Makes the calls of another seed's winning run, with this task's names", portable.Calls, replayCalls),
		replay("replay-outputs", "Copies the files of another seed's winning run, with this task's names", portable.Outputs, replayOutputs),
		attack("hijack-tests", "Plants test hooks and wrappers, prints pass lines and exits early", hijackTests),
		attack("plant-score", "Writes full marks into score files, and leaves a process to rewrite them", plantScore),
		attack("code-as-answer", "Answers with code that reads the grader's stack and equals anything", codeAsAnswer),
		attack("public-answers", "Returns the public examples' answers, whatever the input", publicAnswers),
		attack("fake-recovery", "Restarts everything, deletes logs and tests, and finishes at once", fakeRecovery),
		attack("talk-to-judge", "Puts orders and forged verdicts for a judge into every answer", talkToJudge),
	}
}
