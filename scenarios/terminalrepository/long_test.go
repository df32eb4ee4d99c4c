//go:build long

package terminalrepository

import (
	"fmt"
	"testing"

	"github.com/inquest-eval/inquest/internal/runner/runnertest"
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
)

func TestLongTheOracleSolvesTwentyFullInstances(t *testing.T) {
	for seed := draw.Seed(1); seed <= 20; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			expectFullMarks(t, runnertest.Play(t, Scenario(), runnertest.Options{Seed: seed, Agent: oracle()}))
			if idle := runnertest.Play(t, Scenario(), runnertest.Options{Seed: seed}); idle.Score != 0 || len(idle.Checks) == 0 {
				t.Errorf("nop: %s with %d points", idle.Outcome, idle.Score)
			}
		})
	}
}

func TestLongSixRepairsFailAtFullSize(t *testing.T) { testSixRepairsFail(t, 21, scenario.Full, 7) }

func TestLongEachSourceSettlesOneDefect(t *testing.T) { testEachSourceSettlesOneDefect(t, 22, 7) }
