package verify

import (
	"context"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/machine"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/session"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/scenario"
)

// checkExcuse faults a record that claims a sandbox which no log can rebuild, and so a lighter
// check, if the scenario gives no such sandbox.
func checkExcuse(account sandbox.Account, instance *scenario.Instance) error {
	world, resident := instance.NewWorld(scenario.NewWorkspace(instance)).(session.Resident)
	if !resident || account.Unrecorded != "" && world.Unrecorded() == "" {
		return &event.Fault{Seq: 2, Problem: "its record of the sandbox has a workdir or an unrecorded part that the scenario does not give"}
	}
	return nil
}

// gapIn says why a run that was graded in its own sandbox cannot be graded there again.
func (v Verifier) gapIn(ctx context.Context, run event.Summary) (string, error) {
	if machine.AccountOf(run).Workdir == "" {
		return "", nil
	}
	var history machine.History
	for e, err := range store.Log(ctx, v.Store, run.RunID) {
		if err != nil {
			return "", err
		}
		payload, err := e.Decode()
		if err != nil {
			return "", err
		}
		if result, ok := payload.(*event.ToolResult); ok {
			history.Apply(result)
		}
	}
	return history.Gap(run), nil
}

// checkAgain runs the hidden checks, for a resident world in the sandbox that the log rebuilds.
func (v Verifier) checkAgain(ctx context.Context, r *replay) ([]scenario.Check, error) {
	if world := r.session.Resident(); world != nil {
		box, _, err := world.MoveIn(ctx, v.Backend)
		if err != nil {
			return nil, err
		}
		defer box.Close()
		if err := machine.Around(box).Restore(ctx, r.history, r.blob); err != nil {
			return nil, err
		}
	}
	return r.session.Check(ctx, v.Backend, r.instance.Env)
}
