package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/inquest-eval/inquest/internal/display"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/scenario"
)

type listedScenario struct {
	Scenario string        `json:"scenario"`
	Version  string        `json:"scenario_version"`
	Summary  string        `json:"summary"`
	MaxScore int           `json:"max_score"`
	Budgets  event.Budgets `json:"budgets"`
	Agents   []listedAgent `json:"agents"`
}

type listedAgent struct {
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Summary string `json:"summary"`
}

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the scenarios and their built-in agents",
		Args:  takes(0, 0),
		RunE: does(func(cmd *cobra.Command, _ []string) error {
			for i, s := range a.scenarios {
				if i > 0 && !a.json {
					fmt.Fprintln(cmd.OutOrStdout())
				}
				if err := a.printScenario(cmd.OutOrStdout(), s); err != nil {
					return err
				}
			}
			return nil
		}),
	}
}

func (a *app) printScenario(w io.Writer, s scenario.Scenario) error {
	listed := listedScenario{
		Scenario: s.Name, Version: s.Version, Summary: s.Summary, MaxScore: s.MaxScore,
		Budgets: event.Budgets{Soft: event.NewBudget(s.Soft), Hard: event.NewBudget(s.Hard)},
	}
	for _, agent := range builtInAgents(s) {
		listed.Agents = append(listed.Agents, listedAgent{agent.Name, string(agent.Kind), agent.Summary})
	}
	listed.Agents = append(listed.Agents, listedAgent{externalAgent, externalAgent, "You, or any program, through inquest call."})
	if a.json {
		return display.JSON(w, listed)
	}
	fmt.Fprintf(w, "%s %s, %d points\n%s\n\n", s.Name, s.Version, s.MaxScore, s.Summary)
	rows := [][]string{{"", "AGENT", "KIND", "WHAT IT DOES"}}
	for _, agent := range listed.Agents {
		rows = append(rows, []string{"", agent.Name, agent.Kind, agent.Summary})
	}
	return display.Table(w, rows)
}
