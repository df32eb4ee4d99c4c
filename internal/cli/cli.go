// Package cli is the inquest command line. docs/commands.md describes it.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-eval/inquest/internal/cache"
	"github.com/inquest-eval/inquest/internal/harbor"
	"github.com/inquest-eval/inquest/internal/plan"
	"github.com/inquest-eval/inquest/internal/printable"
)

// An app is what all commands share.
type app struct {
	version   string
	catalog   plan.Catalog
	pruner    *cache.Pruner
	json, yes bool
	// reopened holds the tasks of stored runs, and tasksBringImages spares the building of Inquest's own.
	reopened         map[string]*harbor.Task
	tasksBringImages bool
}

// Main runs the command that args name, and returns the process's exit status.
func Main(version string, catalog plan.Catalog, args []string) int {
	ctx, release := untilSignalled()
	defer release()

	a := &app{version: version, catalog: catalog, pruner: cache.StartPruner(ctx, cacheDir()), reopened: map[string]*harbor.Task{}}
	defer a.pruner.Close()
	command, err := a.root(args).ExecuteContextC(ctx)
	if err == nil {
		return exitOK
	}
	ending, fromCommand := errors.AsType[*exitError](err)
	if !fromCommand { // Cobra itself turned the call down.
		ending = &exitError{status: exitWrongCall, err: fmt.Errorf("%s\nSee %s --help", strings.TrimSpace(err.Error()), command.CommandPath())}
	}
	if ending.err != nil {
		message := ending.err.Error()
		fmt.Fprintln(os.Stderr, "inquest:", printable.Text(message+whereAreThePages(message)))
	}
	return ending.status
}

func (a *app) root(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "inquest",
		Short: "Measure how an AI agent investigates a production incident",
		Long: "Inquest measures how an AI agent investigates a production incident.\n\n" +
			"Runs are kept in $INQUEST_HOME, and what can be rebuilt in $INQUEST_CACHE.\n" +
			"Both default to the XDG folders. $INQUEST_DATABASE_URL keeps runs in PostgreSQL." + whereIsTheManual(),
		Version:       a.version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetArgs(args)
	root.SetVersionTemplate("inquest {{.Version}}\n")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print results as JSON, one line each")
	root.PersistentFlags().BoolVar(&a.yes, "yes", false, "answer a confirmation with yes")
	addSandboxFlag(root)
	addGroup(root, "Play runs:", a.listCommand(), a.runCommand(), a.callCommand(), a.mcpCommand(),
		a.pauseCommand(), a.resumeCommand(), a.cancelCommand(), a.budgetCommand(), a.forkCommand())
	addGroup(root, "Use their results:", a.runsCommand(), a.showCommand(), a.analyzeCommand(), a.compareCommand(),
		a.verifyCommand(), a.exportCommand(), a.importCommand(), a.deleteCommand(), a.restoreCommand())
	addGroup(root, "Reach models:", a.credentialsCommand(), a.profilesCommand(), a.loginCommand())
	addGroup(root, "Write scenarios:", a.newCommand(), a.prepareCommand(), a.auditCommand())
	addGroup(root, "Keep an installation:", a.doctorCommand(), a.imageCommand(), a.cacheCommand(), a.backupCommand(), a.migrateCommand(),
		a.serveCommand(), a.workerCommand(), a.drainCommand(), a.accountsCommand())
	readNumbersAsDecimal(root)
	return root
}

// addGroup adds commands that the help lists under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}
