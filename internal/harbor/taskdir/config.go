package taskdir

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	defaultTimeout = 10 * time.Minute
	maxSteps       = 100
	sidecars       = "sidecar services"
)

var packageName = regexp.MustCompile(`^\w[\w.-]{0,99}/\w[\w.-]{0,199}$`)

// readConfig returns a task that still lacks its files.
func readConfig(top table) *Task {
	for _, describes := range []string{"schema_version", "version", "source", "metadata"} {
		top.take(describes)
	}
	if top.take("agents") != nil {
		top.refuse("agents", "several agents")
	}
	task := &Task{
		Environment: readEnvironment(top.table("environment")),
		FinalOnly:   top.choice("multi_step_reward_strategy", "mean", "final") == "final",
		SolutionEnv: readSettings(top.table("solution")),
	}
	if about := top.table("task"); about.values != nil {
		task.Name, task.Description = about.required("name"), about.text("description")
		if !packageName.MatchString(task.Name) || strings.Contains(task.Name, "..") {
			about.fail("name", "must have the form org/name, in letters, digits, dots, dashes and underscores, and is %.80q", task.Name)
		}
		for _, describes := range []string{"version", "authors", "keywords"} {
			about.take(describes)
		}
	}
	whole := readStep(top, Step{}, task.Environment)
	listed := top.tables("steps")
	if len(listed) > maxSteps {
		top.fail("steps", "has more than %d entries", maxSteps)
		return task
	}
	for _, t := range listed {
		step := readStep(t, whole, task.Environment)
		step.Name, step.MinReward, step.Healthcheck = t.required("name"), readMinReward(t), readHealthcheck(t)
		if !filepath.IsLocal(step.Name) || step.Name == "." || strings.ContainsAny(step.Name, `/\`) {
			t.fail("name", "must be the name of a folder in steps/, and is %.80q", step.Name)
		}
		if slices.ContainsFunc(task.Steps, func(earlier Step) bool { return strings.EqualFold(earlier.Name, step.Name) }) {
			t.fail("name", "%.80q is that of an earlier step", step.Name)
		}
		task.Steps = append(task.Steps, step)
	}
	if len(listed) == 0 {
		task.Steps = []Step{whole}
	}
	for i := range task.Steps {
		step := &task.Steps[i]
		step.Agent.Network = cmp.Or(step.Agent.Network, task.Environment.Network)
		step.Verifier.Network = cmp.Or(step.Verifier.Network, cmp.Or(step.Separate, &task.Environment).Network)
	}
	return task
}

// readStep reads the keys that a task and each of its steps both have.
func readStep(t table, inherited Step, agents Environment) Step {
	verifier := t.table("verifier")
	step := Step{
		Agent: readPhase(t.table("agent"), inherited.Agent),
		// As in Harbor, a step's tests do not inherit the task's timeout.
		Verifier:    readPhase(verifier, Phase{Timeout: defaultTimeout, User: inherited.Verifier.User, Network: inherited.Verifier.Network}),
		VerifierEnv: slices.Concat(inherited.VerifierEnv, readSettings(verifier)),
		Hooks:       slices.Clone(inherited.Hooks),
		Artifacts:   slices.Concat(inherited.Artifacts, readArtifacts(t)),
	}
	mode, own := verifier.choice("environment_mode", "shared", "separate"), verifier.table("environment")
	switch {
	case own.values != nil && mode == "shared":
		verifier.fail("environment_mode", "is shared, and yet the verifier has an environment of its own")
	case own.values != nil:
		step.Separate = new(readEnvironment(own))
	case mode == "separate":
		step.Separate = new(*cmp.Or(inherited.Separate, &agents))
	case mode == "" && inherited.Separate != nil:
		step.Separate = new(*inherited.Separate)
	}
	for _, hook := range verifier.tables("collect") {
		readService(hook)
		step.Hooks = append(step.Hooks, Hook{Command: hook.required("command"), User: readUser(hook), Timeout: hook.timeout("timeout_sec", time.Minute)})
	}
	return step
}

func readPhase(t table, inherited Phase) Phase {
	return Phase{
		Timeout: t.timeout("timeout_sec", inherited.Timeout),
		User:    cmp.Or(readUser(t), inherited.User),
		Network: cmp.Or(readNetwork(t), inherited.Network),
	}
}

func readUser(t table) string {
	switch user := t.take("user").(type) {
	case nil:
	case string, int64:
		return fmt.Sprint(user)
	default:
		t.fail("user", "takes a name or a number")
	}
	return ""
}

func readService(t table) {
	if service := t.text("service"); service != "" && service != "main" {
		t.refuse("service", sidecars)
	}
}

func readArtifacts(t table) (artifacts []Artifact) {
	for i, item := range t.list("artifacts") {
		source, plain := item.(string)
		artifact := Artifact{Source: source}
		if !plain {
			entry := t.item("artifacts", i, item)
			readService(entry)
			entry.take("destination") // It names only Harbor's copy on the host.
			artifact = Artifact{Source: entry.required("source"), Exclude: entry.texts("exclude")}
		}
		if strings.Trim(artifact.Source, "/") == "" || slices.Contains(strings.Split(artifact.Source, "/"), "..") {
			t.fail("artifacts", "must name paths below the root and without \"..\", unlike %.80q", artifact.Source)
		}
		artifacts = append(artifacts, artifact)
	}
	return artifacts
}

func readMinReward(t table) Reward {
	value := t.take("min_reward")
	if value == nil {
		return nil
	}
	written, several := value.(map[string]any)
	if !several {
		written = map[string]any{MainKey: value}
	}
	least := Reward{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		var ok bool
		if least[key], ok = numberOf(written[key]); !ok {
			t.fail("min_reward", "takes a number, or a table of numbers")
		}
	}
	return least
}
