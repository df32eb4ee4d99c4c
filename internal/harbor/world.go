package harbor

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/inquest-eval/inquest/internal/harbor/taskdir"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/session"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

const toolSubmit = "submit_step"

// A world is one run of a task.
type world struct {
	*play
	progress

	// These are set once the world has moved in.
	backend sandbox.Backend
	box     *box
	// imageHasTests is set if /tests was there before the agent, and so is not ours to remove.
	imageHasTests bool
}

var _ session.Resident = (*world)(nil)

// progress is how far a run has got. A call that hands in a step records it.
type progress struct {
	// Current is the step in hand, unless the task is Over.
	Current int  `json:"current"`
	Over    bool `json:"over,omitempty"`
	// Checks holds one for each step that counts so far.
	Checks []scenario.Check `json:"checks"`
}

func (w *world) MoveIn(ctx context.Context, backend sandbox.Backend) (sdk.Sandbox, sandbox.Account, error) {
	b, err := w.start(ctx, backend, &w.Environment, w.Steps[0].Agent)
	if err != nil {
		return nil, sandbox.Account{}, err
	}
	w.backend, w.box = backend, b
	_, err = b.as("0").List(ctx, "/"+testsDir, 1, 1)
	w.imageHasTests = err == nil
	obstacle, err := w.checkHealth(ctx, b, &w.Environment)
	if obstacle == "" && err == nil {
		obstacle, err = w.setUp(ctx, w.Steps[0])
	}
	if obstacle != "" {
		err = errors.New(obstacle)
	}
	if err != nil {
		return nil, sandbox.Account{}, errors.Join(err, b.Close())
	}
	b.placed, b.Sandbox = nil, b.as(w.Steps[w.Current].Agent.User)
	account := b.account
	account.Departures, account.Unrecorded = slices.Concat(account.Departures, w.departures), w.Unrecorded()
	return b, account, nil
}

func (w *world) checkHealth(ctx context.Context, b *box, environment *taskdir.Environment) (obstacle string, err error) {
	failure, err := b.awaitHealth(ctx, environment.Healthcheck, "")
	if failure != nil {
		return fmt.Sprintf("the environment's healthcheck %v", failure), nil
	}
	return "", err
}

// setUp readies the agent's sandbox for a step, or says what of the task's own went wrong.
func (w *world) setUp(ctx context.Context, step taskdir.Step) (obstacle string, err error) {
	if err := w.box.place(ctx, step.Workdir.Below(w.box.fromRoot("."))); err != nil {
		return "", err
	}
	if step.Workdir.Has(taskdir.SetupScript) {
		end, err := w.box.run(ctx, command{script: "bash " + taskdir.SetupScript, user: step.Agent.User, timeout: w.Environment.BuildTimeout})
		if err != nil {
			return "", err
		}
		if !end.ok() {
			return fmt.Sprintf("the %s of step %s %v", taskdir.SetupScript, step.Name, end), nil
		}
	}
	failure, err := w.box.awaitHealth(ctx, step.Healthcheck, step.Agent.User)
	if failure != nil {
		return fmt.Sprintf("the healthcheck of step %s %v", step.Name, failure), nil
	}
	if err != nil {
		return "", err
	}
	w.box.Sandbox = w.box.as(step.Agent.User)
	return "", w.box.system.Spare(ctx) // What the task itself has started is not the agent's.
}

// advance grades the step in hand, and sets up the next if there is one to play.
func (w *world) advance(ctx context.Context, from progress) (progress, error) {
	step := w.Steps[from.Current]
	hooks, err := w.collect(ctx, step) // Before the agent's processes go, since a hook may ask them.
	if err != nil {
		return from, err
	}
	reward, output, err := w.grade(ctx, step)
	if err != nil {
		return from, fmt.Errorf("%w%s", err, hooks)
	}
	next := progress{Current: from.Current + 1, Checks: append(slices.Clone(from.Checks), checkOf(step, reward, hooks, output))}
	if next.Current == len(w.Steps) || !reward.Meets(step.MinReward) {
		return progress{Current: from.Current, Over: true, Checks: next.Checks}, nil
	}
	obstacle, err := w.setUp(ctx, w.Steps[next.Current])
	switch {
	case obstacle == "":
		return next, err
	case len(scenario.FailedChecks(next.Checks)) == 0:
		return from, fmt.Errorf("every step so far has passed, and yet %s", obstacle)
	}
	// The agent's own work is in the way, which must not spare it the remaining steps' marks.
	for _, unplayed := range w.Steps[next.Current:] {
		next.Checks = append(next.Checks, scenario.Check{ID: unplayed.Name, Detail: "it could not be played, since " + obstacle})
	}
	next.Over = true
	return next, nil
}

func (w *world) Tools() (tools []scenario.Tool) {
	if len(w.Steps) > 1 {
		tools = append(tools, scenario.Tool{
			Name: toolSubmit, Run: w.submit,
			Description: "Hand in the current step for good, and get the next one's instruction. Your background processes are stopped.",
		})
	}
	if w.terms.Script != "" {
		tools = append(tools, scenario.Tool{Name: ToolScript, Run: w.runScript, Description: "Run your script for the current step."})
	}
	return tools
}

const overText = "The task has no further step for you. Call finish."

func (w *world) submit(call *scenario.Call) (string, error) {
	if len(w.Gaps()) == 0 {
		return "", scenario.Refuse("there is no further step; call finish")
	}
	next, err := scenario.Record(call, func(ctx context.Context, _ scenario.Lab) (progress, error) { return w.advance(ctx, w.progress) })
	if err != nil {
		return "", err
	}
	if !w.canReach(next) {
		return "", errors.New("the log has a result that handing in this step cannot give")
	}
	if w.progress = next; w.Over {
		return overText, nil
	}
	return w.stepText(w.Current), nil
}

// canReach reports whether one [world.advance] can give a progress that a log holds, which
// could otherwise award itself the later steps and so spare them their tests.
func (w *world) canReach(next progress) bool {
	graded := w.Current + 1
	if len(next.Checks) < graded || !reflect.DeepEqual(next.Checks[:w.Current], append([]scenario.Check{}, w.Checks...)) {
		return false
	}
	own, unplayed := next.Checks[w.Current], next.Checks[graded:]
	switch {
	case own.Value < 0 || own.Value > 1 || own.Passed != (own.Value == 1):
		return false
	case !next.Over:
		return next.Current == graded && len(unplayed) == 0
	case len(unplayed) == 0:
		return next.Current == w.Current && len(w.Steps[w.Current].MinReward) > 0
	}
	return next.Current == graded && len(next.Checks) == len(w.Steps) &&
		!slices.ContainsFunc(unplayed, func(check scenario.Check) bool { return check.Passed || check.Value != 0 })
}

func (w *world) Grades(tool string) bool { return tool == toolSubmit }

func (w *world) Intercept(*scenario.Call) error { return nil }

func (w *world) Observe(scenario.Step) {}

func (w *world) Gaps() []string {
	if w.Over || w.Current == len(w.Steps)-1 {
		return nil
	}
	return []string{fmt.Sprintf("this is step %d of %d; hand it in with %s", w.Current+1, len(w.Steps), toolSubmit)}
}

// Check grades the step in hand, and any that the agent never came to as they then stand.
func (w *world) Check(ctx context.Context, _ scenario.Lab) (_ []scenario.Check, err error) {
	at := w.progress
	for !at.Over && err == nil {
		at, err = w.advance(ctx, at)
	}
	return at.Checks, err
}
