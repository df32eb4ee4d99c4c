package session

import (
	"context"
	"fmt"
	"time"

	"github.com/inquest-eval/inquest/internal/machine"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/scenario"
)

// checkTimeout ends a grader that hangs. Each of its commands has a far shorter timeout.
const checkTimeout = 15 * time.Minute

// Check runs the hidden checks in fresh sandboxes, whose commands get env.
func (s *Session) Check(ctx context.Context, backend sandbox.Backend, env []string) ([]scenario.Check, error) {
	if s.Resident() == nil { // Its task sets the timeouts.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, checkTimeout)
		defer cancel()
	}
	checks, err := machine.WithLab(backend, env, func(lab scenario.Lab) ([]scenario.Check, error) {
		return s.world.Check(ctx, lab)
	})
	if err == nil {
		err = ctx.Err() // A check that was cut short may have been taken for a failing one.
	}
	if err != nil {
		return nil, fmt.Errorf("run the hidden checks: %w", err)
	}
	return checks, nil
}

// Score grades the run from its steps and the results of the hidden checks.
func (s *Session) Score(checks []scenario.Check) scenario.Scorecard { return s.world.Score(checks) }
