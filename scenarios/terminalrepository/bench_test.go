package terminalrepository

import (
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/runner/runnertest"
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
)

// newSeed returns a seed that no cache has met.
func newSeed() draw.Seed { return draw.Seed(rand.Uint64N(uint64(draw.MaxSeed))) }

func BenchmarkGenerate(b *testing.B) {
	generated(b, 0, scenario.Full) // The browser's index is built once, for all seeds.
	for b.Loop() {
		generated(b, newSeed(), scenario.Full)
	}
}

// BenchmarkOracleRun times whole runs of new full instances, from generating to grading.
func BenchmarkOracleRun(b *testing.B) {
	runnertest.Play(b, Scenario(), runnertest.Options{}) // Builds the image and the index.
	var toFirstTurn time.Duration
	for b.Loop() {
		result := runnertest.Play(b, Scenario(), runnertest.Options{Seed: newSeed(), Agent: oracle()})
		if !result.Passed {
			b.Fatal(result.Outcome, result.Reason)
		}
		toFirstTurn += result.TimeToFirstTurn
	}
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(toFirstTurn.Seconds()/float64(b.N), "s-to-first-turn")
	b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MiB")
}
