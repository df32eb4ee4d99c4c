package worker_test

import (
	"fmt"
	"testing"

	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlite"
	"github.com/inquest-eval/inquest/internal/toy"
	"github.com/inquest-eval/inquest/internal/worker"
)

// BenchmarkLongQueue times the queries that grow with the queue, which holds 10,000 runs.
func BenchmarkLongQueue(b *testing.B) {
	ctx, played := b.Context(), toy.Scenario()
	runs, err := sqlite.Open(ctx, b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	defer runs.Close()
	specs := make([]runner.Spec, 10_000)
	for i := range specs {
		specs[i] = runner.Spec{RunID: runner.NewID(), BatchID: "batch", Owner: fmt.Sprint(i % 20), Scenario: played}
	}
	queue := worker.New(worker.Config{Store: runs})
	if err := queue.Enqueue(ctx, specs, 0); err != nil {
		b.Fatal(err)
	}
	for name, query := range map[string]func() (any, error){
		"admit":  func() (any, error) { return runs.Candidates(ctx, []string{store.Need(played.Name, played.Version)}, 2) },
		"sweep":  func() (any, error) { return nil, runs.Sweep(ctx) }, //nolint:unparam // The table sets its signature.
		"halted": func() (any, error) { return runs.Halted(ctx, 256) },
		"status": func() (any, error) { return queue.Status(ctx) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := query(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
