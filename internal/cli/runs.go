package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/inquest-eval/inquest/internal/display"
)

func (a *app) runsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "runs",
		Short: "List the stored runs, oldest first",
		Args:  takes(0, 0),
		RunE: does(func(cmd *cobra.Command, _ []string) error {
			runs, err := openStore(cmd.Context())
			if err != nil {
				return err
			}
			defer runs.Close()
			all, err := runs.Runs(cmd.Context(), "")
			switch {
			case err != nil:
				return err
			case a.json:
				return printLines(cmd.OutOrStdout(), all)
			case len(all) == 0:
				fmt.Fprintln(cmd.ErrOrStderr(), "There are no runs yet. Start one with inquest run.")
				return nil
			}
			return display.Runs(cmd.OutOrStdout(), all)
		}),
	}
}
