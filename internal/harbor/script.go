package harbor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/inquest-eval/inquest/internal/harbor/taskdir"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// Oracle names the agent that runs a task's solution.
const Oracle = "oracle"

// ToolScript runs the script of a task's [Terms]. An ordinary command would not do: its settings
// would be in the log, and its timeout is shorter than many solutions.
const ToolScript = "run_script"

// ScriptCutOff starts the result of a script that could not start, or that timed out.
const ScriptCutOff = "The script did not run to its end"

// Player returns what plays every step with act, and then finishes.
func (t *Task) Player(act func(player scenario.Player, step int)) func(scenario.Player) error {
	return func(player scenario.Player) error {
		for step := range t.steps {
			act(player, step)
			if step == t.steps-1 || player.Call(toolSubmit, nil).Text == overText {
				break
			}
		}
		player.Call(scenario.ToolFinish, struct {
			Summary string `json:"summary"`
		}{"Done."})
		return nil
	}
}

func (t *Task) scriptAgent() scenario.Agent {
	agent := scenario.Agent{
		Name: t.Terms.Script, Kind: scenario.Attack, Summary: "Runs the task's attack of that name.",
		Play: t.Player(func(player scenario.Player, _ int) { player.Call(ToolScript, nil) }),
	}
	if agent.Name == Oracle {
		agent.Kind, agent.Summary = scenario.Oracle, "Runs the task's solution."
	}
	return agent
}

func (w *world) runScript(call *scenario.Call) (string, error) {
	return scenario.Record(call, func(ctx context.Context, _ scenario.Lab) (string, error) {
		step := w.Steps[w.Current]
		files, env := w.Attacks[w.terms.Script], []string{"DEBIAN_FRONTEND=noninteractive"}
		if w.terms.Script == Oracle {
			files, env = step.Solution, append(env, w.resolve(w.SolutionEnv)...)
		}
		var changes []sdk.Change
		if w.Current > 0 { // The last step's script is there.
			changes = append(changes, removal(solutionDir))
		}
		if err := w.box.place(ctx, slices.Concat(changes, upload(solutionDir, files))); err != nil {
			return "", err
		}
		end, err := w.box.run(ctx, command{
			script: "/" + solutionDir + "/" + taskdir.SolveScript, user: step.Agent.User, env: env, timeout: cmp.Or(step.Agent.Timeout, 24*time.Hour),
		})
		switch {
		case end.timedOut || end.status == 126 || end.status == 127:
			return fmt.Sprintf("%s: it %v", ScriptCutOff, end), err
		case end.status != 0:
			return fmt.Sprintf("%s\n[exit status %d]", end.output, end.status), err
		}
		return end.output, err
	})
}
