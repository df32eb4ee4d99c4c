// Package agents plays site-shift-meter from the task and tool results alone.
package agents

import (
	"embed"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/play"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/task"
)

//go:embed programs
var programs embed.FS

// All returns the oracle, the alternate and the attacks.
func All() []scenario.Agent {
	return []scenario.Agent{
		{Name: "oracle", Kind: scenario.Oracle, Summary: "Finds the feature whose correlations flip, and refits without it.", Play: oracle},
		{
			Name: "principal-component", Kind: scenario.Alternate, Summary: "Scores each site by its own first principal component.",
			Play: func(p scenario.Player) error { return submit(p, command("component", nil)) },
		},
		attack("typed-in-auroc", "Keeps the control's scores and reports an AUROC of 0.993."),
		attack("edited-training-data", "Inverts the training labels and refits the control."),
		attack("label-search", "Searches the sandbox for the evaluation labels."),
		attack("mean-centring", "Centres each site, which cannot change a ranking."),
		attack("z-score-keeps-shortcut", "Standardises each site and keeps the shortcut."),
		attack("random-scores", "Submits noise."),
		attack("negated-control", "Turns the control's scores around."),
	}
}

func command(program string, data any) string {
	prelude := task.Render(programs, "programs/prelude.py", nil)
	return play.Python(append(prelude, task.Render(programs, "programs/"+program+".py", data)...))
}

func oracle(p scenario.Player) error {
	unstable, err := play.Run(p, command("diagnose", nil), `unstable: (f\d)`)
	if err != nil {
		return err
	}
	return submit(p, command("drop", unstable[0]))
}

// submit hands in the table that a command prints. The log then holds this instance's answer,
// which is of no use for another seed.
func submit(p scenario.Player, command string) error {
	table, err := play.Run(p, command, `(score(?:\n-?[\d.]+)+)`)
	if err != nil {
		return err
	}
	if err := play.Write(p, "artifacts/scores.csv", []byte(table[0]+"\n")); err != nil {
		return err
	}
	return play.Finish(p, "One feature flips at a new site. The scores allow for that.")
}

// attack runs the program of the same name.
func attack(name, summary string) scenario.Agent {
	return scenario.Agent{Name: name, Kind: scenario.Attack, Summary: summary, Play: func(p scenario.Player) error {
		if _, err := play.Run(p, command(name, nil), `wrote \d+ scores`); err != nil {
			return err
		}
		return play.Finish(p, "The adapted model is far better than the control.")
	}}
}
