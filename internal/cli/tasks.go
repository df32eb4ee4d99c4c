package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/inquest-eval/inquest/internal/display"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/harbor"
	"github.com/inquest-eval/inquest/internal/harbor/taskdir"
	"github.com/inquest-eval/inquest/internal/plan"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/scenario"
)

// taskFlags are the terms on which task directories are played.
type taskFlags struct {
	set           *pflag.FlagSet
	image         string
	network, skip bool
	variables     []string
}

func (f *taskFlags) register(set *pflag.FlagSet) {
	f.set = set
	set.StringVar(&f.image, "image", "", "with `default`, play a task directory in Inquest's own image, without Docker")
	set.BoolVar(&f.network, "allow-network", false, "give the network to a task directory that asks for it, and to its build")
	set.StringSliceVar(&f.variables, "allow-env", nil, "give the variable of this `NAME` to a task directory that asks for it; repeat it for several")
	set.BoolVar(&f.skip, "skip-unsupported", false, "pass over the tasks of a folder that need what Inquest lacks")
}

// refuse is for a command without a task directory.
func (f *taskFlags) refuse() error {
	return refuseFlags(f.set, "applies only to a task directory", "image", "allow-network", "allow-env", "skip-unsupported")
}

func refuseFlags(set *pflag.FlagSet, why string, names ...string) error {
	if at := slices.IndexFunc(names, set.Changed); at >= 0 {
		return wrongCall("--%s %s", names[at], why)
	}
	return nil
}

// taskFolder returns the folder that a target names. A built-in name beats a folder of that name.
func (a *app) taskFolder(target string) (string, bool) {
	if _, err := a.catalog.Target(target); err == nil {
		return "", false
	}
	if filepath.Base(target) == taskdir.ConfigFile {
		target = filepath.Dir(target)
	}
	info, err := os.Stat(target)
	return target, err == nil && info.IsDir() || strings.Contains(target, "/") && !strings.EqualFold(filepath.Ext(target), ".toml")
}

func taskHost(cmd *cobra.Command) harbor.Host {
	return harbor.Host{LookupEnv: os.LookupEnv, Progress: cmd.ErrOrStderr()}
}

// openTasks reads every task in the folders, and refuses them all if any cannot be played.
// Script is the agent that plays, if that is one of the tasks' own.
func (a *app) openTasks(cmd *cobra.Command, folders []string, flags *taskFlags, script func(*harbor.Task) string) ([]*harbor.Task, error) {
	terms := harbor.Terms{DefaultImage: flags.image != "", Network: flags.network, Variables: flags.variables}
	switch {
	case flags.image != "" && !strings.EqualFold(flags.image, "default"):
		return nil, wrongCall("--image takes only default; a task names its own image in %s", taskdir.ConfigFile)
	case terms.DefaultImage && terms.Network:
		return nil, wrongCall("the default image has no network; leave out --image or --allow-network")
	case slices.ContainsFunc(flags.variables, func(name string) bool { return strings.Contains(name, "=") }):
		return nil, wrongCall("--allow-env takes a name, and reads its value from the environment")
	}
	var tasks []*harbor.Task
	var refusals []string
	for _, folder := range folders {
		dirs, err := taskdir.Find(folder)
		if err != nil {
			return nil, wrongCall("%s: %v", folder, err)
		}
		for _, dir := range dirs {
			task, err := openTask(cmd, dir, terms, script)
			if err == nil {
				if at := slices.IndexFunc(tasks, func(t *harbor.Task) bool { return t.Name == task.Name }); at >= 0 {
					err = fmt.Errorf("its name, %s, is also that of %s", task.Name, tasks[at].Terms.Dir)
				}
			}
			switch {
			case err == nil:
				tasks = append(tasks, task)
			case flags.skip && harbor.IsUnsupported(err):
				fmt.Fprintln(cmd.ErrOrStderr(), display.Line(fmt.Sprintf("Passing over %s: %v.", dir, err)))
			case harbor.IsUnsupported(err) && len(dirs) > 1:
				refusals = append(refusals, fmt.Sprintf("%s: %v; pass over it with --skip-unsupported", dir, err))
			default:
				refusals = append(refusals, fmt.Sprintf("%s: %v", dir, err))
			}
		}
	}
	switch {
	case len(refusals) > 0:
		return nil, wrongCall("%s", strings.Join(refusals, "\n"))
	case len(tasks) == 0:
		return nil, wrongCall("no task is left to play")
	}
	for _, task := range tasks {
		for _, warning := range task.Warnings {
			fmt.Fprintln(cmd.ErrOrStderr(), display.Line(fmt.Sprintf("Warning: %s: %s", task.Name, warning)))
		}
	}
	return tasks, a.chooseBackend(terms)
}

func openTask(cmd *cobra.Command, dir string, terms harbor.Terms, script func(*harbor.Task) string) (*harbor.Task, error) {
	terms.Dir = dir
	task, err := harbor.Open(terms, taskHost(cmd))
	if err != nil || script(task) == "" {
		return task, err
	}
	terms.Script = script(task)
	return harbor.Open(terms, taskHost(cmd))
}

// chooseBackend settles on the one backend that can play tasks on these terms.
func (a *app) chooseBackend(terms harbor.Terms) error {
	switch {
	case terms.DefaultImage && chosenSandbox() == "docker":
		return wrongCall("--image default needs bubblewrap, and the sandbox is docker")
	case terms.DefaultImage:
		return nil
	case os.Getenv(sandboxVariable) != "" && chosenSandbox() != "docker":
		return wrongCall("a task's own image needs Docker; give --sandbox docker, or play it with --image default")
	}
	a.tasksBringImages = true
	return os.Setenv(sandboxVariable, "docker")
}

func (a *app) backend() sandbox.Backend {
	if a.tasksBringImages {
		return harbor.WithoutOwnImage(newBackend())
	}
	return newBackend()
}

// taskOf returns the task that a stored run played. The runs of a batch share it, and its images.
func (a *app) taskOf(cmd *cobra.Command, run event.Summary) (*harbor.Task, error) {
	if run.Imported { // Its log could name any folder, and any of this machine's variables.
		return nil, errors.New("it played a task directory on another machine")
	}
	key := run.ScenarioVersion + string(run.Source)
	if a.reopened[key] == nil {
		terms, err := harbor.TermsOf(run)
		if err != nil {
			return nil, err
		}
		task, err := harbor.Reopen(run, terms, taskHost(cmd))
		if err != nil {
			return nil, err
		}
		a.reopened[key] = task
	}
	return a.reopened[key], nil
}

// catalogFor returns a catalog that holds a stored run's scenario, and chooses the backend to go on in.
func (a *app) catalogFor(cmd *cobra.Command, run event.Summary) (plan.Catalog, error) {
	if run.Source == nil {
		return a.catalog, nil
	}
	task, err := a.taskOf(cmd, run)
	if err != nil {
		return plan.Catalog{}, wrongCall("run %s cannot go on: %v", run.RunID, err)
	}
	return plan.Catalog{Scenarios: []scenario.Scenario{task.Scenario()}}, a.chooseBackend(task.Terms)
}

// scenariosOf returns the built-in scenarios, and those of the runs' tasks that can still be read.
func (a *app) scenariosOf(cmd *cobra.Command, runs ...event.Summary) []scenario.Scenario {
	held := slices.Clone(a.catalog.Scenarios)
	for _, run := range runs {
		if run.Source == nil {
			continue
		}
		if task, err := a.taskOf(cmd, run); err == nil {
			held = append(held, task.Scenario())
		}
	}
	return held
}

// taskToVerify takes the task from dir, if that is given. A log from elsewhere gets none of its terms
// that would reach beyond the sandbox.
func (a *app) taskToVerify(cmd *cobra.Command, dir string) func(run event.Summary, archived bool) (scenario.Scenario, error) {
	return func(run event.Summary, archived bool) (scenario.Scenario, error) {
		terms, err := harbor.TermsOf(run)
		foreign := archived || run.Imported
		switch {
		case err != nil:
			return scenario.Scenario{}, err
		case !terms.DefaultImage: // Whatever its sandbox's record says, since going on would build the image.
			return scenario.Scenario{}, errors.New("it was graded in its task's own image, which a log cannot rebuild")
		case dir == "" && foreign:
			return scenario.Scenario{}, errors.New("it played a task directory; name yours with --task DIR")
		case foreign && len(terms.Variables) > 0:
			return scenario.Scenario{}, errors.New("its task was given variables of another machine")
		case chosenSandbox() == "docker":
			return scenario.Scenario{}, errors.New("its task needs bubblewrap")
		case dir != "":
			terms.Dir = dir
		}
		terms.Network = false // The default image has none.
		task, err := harbor.Reopen(run, terms, taskHost(cmd))
		if err != nil {
			return scenario.Scenario{}, fmt.Errorf("its task cannot be read again (%w); name a copy with --task DIR", err)
		}
		return task.Scenario(), nil
	}
}
