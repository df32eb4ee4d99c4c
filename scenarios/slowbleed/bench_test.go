package slowbleed

import (
	"testing"

	"github.com/inquest-eval/inquest/internal/runner/runnertest"
)

func BenchmarkOracleRun(b *testing.B) {
	options := runnertest.Options{Seed: 7, Agent: Scenario().Agents[0]}
	runnertest.Play(b, Scenario(), options) // Builds the image and the index.
	for b.Loop() {
		if result := runnertest.Play(b, Scenario(), options); !result.Passed {
			b.Fatal(result.Outcome, result.Reason)
		}
	}
}
