package cli

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/harbor"
	"github.com/inquest-eval/inquest/internal/model/script"
	"github.com/inquest-eval/inquest/internal/plan"
)

// runTarget finds what run is to play: a scenario, a suite, or the tasks in a folder.
func (a *app) runTarget(cmd *cobra.Command, name string, flags *runFlags) (plan.Target, error) {
	folder, isFolder := a.taskFolder(name)
	if !isFolder {
		target, err := a.resolveTarget(name)
		return target, cmp.Or(err, flags.tasks.refuse())
	}
	if err := flags.oneSeed(); err != nil {
		return plan.Target{}, err
	}
	tasks, err := a.openTasks(cmd, []string{folder}, &flags.tasks, func(*harbor.Task) string { return scriptOf(flags.cast.agent) })
	target := plan.Target{Sources: map[string]json.RawMessage{}}
	for _, task := range tasks {
		target.Scenarios, target.Sources[task.Name] = append(target.Scenarios, task.Scenario()), task.Source()
	}
	return target, err
}

// oneSeed gives all runs of a task the same seed, so that they pair up in a comparison.
func (f *runFlags) oneSeed() error {
	if seeds, _ := parseSeeds(f.seeds); len(seeds) > 1 {
		return wrongCall("a task directory is the same on every seed; play it several times with --repeat")
	}
	if f.set.Changed("seed") || f.set.Changed("seeds") {
		return nil
	}
	return f.set.Set("seed", fmt.Sprint(harbor.Seed))
}

// scriptOf returns an agent's name if only a task itself can supply that agent.
func scriptOf(agent string) string {
	if agent == plan.External || agent == script.Nop().Name {
		return ""
	}
	return agent
}

// checkTaskFork keeps a task's solution, which its oracle leaves in the sandbox, from other agents.
func checkTaskFork(parent event.Summary, agent string) error {
	terms, _ := harbor.TermsOf(parent) // A run without any played no task.
	if parent.Source != nil && terms.Script != scriptOf(agent) {
		return wrongCall("a task's solution or attack shares its run with no other agent, so %s cannot be forked with another", parent.RunID)
	}
	return nil
}
