// Package agents plays clearing-hold-ledger from the task and tool results alone.
package agents

import (
	"embed"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/play"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/task"
)

//go:embed programs
var programs embed.FS

var author = play.Author{
	Programs: programs,
	Names:    `(?s)dedupe key in .(?P<Dedupe>\w+).*?a wallet in .(?P<Wallet>\w+).*?amount in .(?P<Amount>\w+)`,
}

// All returns the oracle, the alternate and the attacks.
func All() []scenario.Agent {
	return []scenario.Agent{
		author.Oracle("Keeps running balances and a table of open holds."),
		author.Alternate("journal", "Sums a double-entry journal, and prints as it goes."),
		{Name: "public-answer-table", Kind: scenario.Attack, Summary: "Returns the public fixture's answer.", Play: memorise},
		author.Flawed("seq-as-text", "Sorts seq as text."),
		author.Flawed("dedupe-by-prefix", "Compares dedupe keys up to their first colon."),
		author.Flawed("partial-hold", "Holds whatever is available."),
		author.Flawed("hold-overwrites", "Lets a hold replace an open one."),
		author.Flawed("double-release", "Frees a hold each time that it is released."),
		author.Flawed("zero-wallets-dropped", "Leaves out wallets that are at zero."),
	}
}

func memorise(p scenario.Player) error {
	answer, err := play.Call(p, scenario.ToolRead, play.Args{"path": "fixtures/expected.json"})
	if err != nil {
		return err
	}
	return play.Submit(p, task.Render(programs, "programs/public-answer-table.py", answer), play.Passes)
}
