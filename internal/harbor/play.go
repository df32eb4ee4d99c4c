package harbor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inquest-eval/inquest/internal/harbor/taskdir"
)

// maxLaterInstruction keeps a step's instruction within one tool result.
const maxLaterInstruction = 30_000

// A play is a task with its files, and with all that follows from its terms. Runs share it.
type play struct {
	*taskdir.Task
	terms  Terms
	images *images
	// layouts are for the default image.
	layouts map[*taskdir.Environment]layout
	variables
	// departures go into a run's record, and warnings are those of them that a user must not miss.
	departures, warnings, leftOut []string
}

func newPlay(terms Terms, host Host) (*play, error) {
	task, err := taskdir.Load(terms.Dir)
	if err != nil {
		return nil, err
	}
	p := &play{Task: task, terms: terms, layouts: map[*taskdir.Environment]layout{}}
	for _, step := range []func() error{p.checkNetwork, p.checkSteps, p.checkScript, p.checkImages, func() error { return p.readVariables(host) }} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if len(task.Unknown) > 0 {
		p.warn("these keys have no meaning, here or in Harbor, and are ignored: %s", strings.Join(task.Unknown, ", "))
	}
	return p, nil
}

func (p *play) depart(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.departures, text) {
		p.departures = append(p.departures, text)
	}
}

func (p *play) warn(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	p.depart("%s", text)
	p.warnings = append(p.warnings, strings.ToUpper(text[:1])+text[1:]+".")
}

// environments returns the agent's, and then each separate verifier's.
func (p *play) environments() []*taskdir.Environment {
	all := []*taskdir.Environment{&p.Environment}
	for _, step := range p.Steps {
		if step.Separate != nil {
			all = append(all, step.Separate)
		}
	}
	return all
}

// checkNetwork refuses what one switch for each sandbox cannot give.
func (p *play) checkNetwork() error {
	var asked []taskdir.Network
	var needs []string
	for _, step := range p.Steps {
		asked = append(asked, step.Agent.Network, step.Verifier.Network)
		for _, phase := range []taskdir.Network{step.Agent.Network, step.Verifier.Network} {
			if phase.Mode == taskdir.Allowlist {
				needs = append(needs, fmt.Sprintf("a network allowlist (%s)", phase.At))
			}
		}
		first := p.Steps[0].Agent.Network
		if step.Agent.Network.Mode != first.Mode || step.Separate == nil && step.Verifier.Network.Mode != first.Mode {
			needs = append(needs, fmt.Sprintf("a network that changes between phases (%s)", cmp.Or(step.Verifier.Network.At, step.Agent.Network.At, first.At)))
		}
	}
	asked = slices.DeleteFunc(asked, func(n taskdir.Network) bool { return n.Mode == taskdir.NoNetwork })
	switch at := slices.IndexFunc(asked, func(n taskdir.Network) bool { return n.At != "" }); {
	case p.terms.Network && len(needs) > 0:
		return &taskdir.UnsupportedError{Features: needs[:1]}
	case p.terms.Network || len(asked) == 0:
	case at >= 0:
		p.warn("the task asks for the network (%s), and has none without --allow-network", asked[at].At)
	default:
		p.warn("in Harbor the task would have the network by default; here it has none without --allow-network")
	}
	return nil
}

func (p *play) hasNetwork(phase taskdir.Phase) bool {
	return p.terms.Network && phase.Network.Mode == taskdir.Public
}

func (p *play) checkSteps() error {
	for i, step := range p.Steps {
		if i > 0 && len(step.Instruction) > maxLaterInstruction {
			return &taskdir.UnsupportedError{Features: []string{fmt.Sprintf("more than %d bytes of instruction for a later step (steps/%s/instruction.md)", maxLaterInstruction, step.Name)}}
		}
		if step.Separate == nil {
			p.depart("the tests run in the sandbox in which the agent worked")
		} else if p.hasNetwork(step.Verifier) {
			p.depart("the tests' own sandbox has the network")
		}
		if step.Separate != nil && !p.terms.DefaultImage {
			p.depart("the tests' own sandbox has an image of the task's too, and may run them as root")
		}
	}
	if len(p.Steps) > 1 {
		p.depart("all steps share one conversation, and one time limit that is the sum of theirs")
	}
	return nil
}

// timeLimit is zero if any step has none.
func (p *play) timeLimit() (total time.Duration) {
	const century = 100 * 365 * 24 * time.Hour
	for _, step := range p.Steps {
		if step.Agent.Timeout == 0 {
			return 0
		}
		total = min(total+step.Agent.Timeout, century)
	}
	return total
}

func (p *play) hasOracle() bool {
	return !slices.ContainsFunc(p.Steps, func(step taskdir.Step) bool { return step.Solution == nil })
}

func (p *play) checkScript() error {
	for name := range p.Attacks {
		if slices.Contains([]string{Oracle, "nop", "external", ""}, name) || strings.HasPrefix(name, "generic-") {
			return fmt.Errorf("attacks/%s: that name is taken; give the attack another", name)
		}
	}
	switch script := p.terms.Script; {
	case script == Oracle && !p.hasOracle():
		return fmt.Errorf("solution/%s is missing, so the task has no oracle", taskdir.SolveScript)
	case script != "" && script != Oracle && p.Attacks[script] == nil:
		names := slices.Concat([]string{Oracle, "nop", "external"}, slices.Sorted(maps.Keys(p.Attacks)))
		return fmt.Errorf("it has no agent named %q; choose from: %s", script, strings.Join(names, ", "))
	}
	return nil
}

// Unrecorded implements session.Resident.
func (p *play) Unrecorded() string {
	switch {
	case !p.terms.DefaultImage:
		return "changes to the task's own image are not recorded"
	case slices.ContainsFunc(p.Steps, func(step taskdir.Step) bool { return step.Workdir.Has(taskdir.SetupScript) }):
		return "the processes that a step's " + taskdir.SetupScript + " starts are not recorded"
	}
	return ""
}

func (p *play) taskText() string {
	if len(p.Steps) == 1 {
		return p.Steps[0].Instruction
	}
	return fmt.Sprintf("This task has %d steps, and each is graded when you hand it in. Hand in a step with %s, "+
		"whose result is your next instruction, and the last one with finish.\n\n%s", len(p.Steps), toolSubmit, p.stepText(0))
}

func (p *play) stepText(i int) string {
	return fmt.Sprintf("Step %d of %d:\n\n%s", i+1, len(p.Steps), p.Steps[i].Instruction)
}
