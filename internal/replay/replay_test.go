package replay

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/inquest-eval/inquest/internal/analysis"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/plan"
	"github.com/inquest-eval/inquest/internal/replay/replaytest"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlite"
	"github.com/inquest-eval/inquest/internal/toy"
	"github.com/inquest-eval/inquest/scenario/ledger"
)

// A countingStore counts the events that are read, and fails if it is told to.
type countingStore struct {
	store.Store
	read    int
	failure error
}

func (s *countingStore) Events(ctx context.Context, runID string, after, limit int) ([]event.Event, error) {
	events, err := s.Store.Events(ctx, runID, after, limit)
	s.read += len(events)
	return events, errors.Join(err, s.failure)
}

func newLibrary(t *testing.T) (*Library, *countingStore) {
	runs, err := sqlite.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = runs.Close() })
	counted := &countingStore{Store: runs}
	return NewLibrary(counted, plan.Catalog{}, ""), counted
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encoded(value any) string { return string(must(json.Marshal(value))) }

func TestAGrowingRunIsReadOnceAndEarlierAnswersStand(t *testing.T) {
	library, runs := newLibrary(t)
	ctx, run := t.Context(), replaytest.Start("")
	var answers []analysis.Run
	var wanted []string
	for _, step := range []func(){
		func() { run.Write("first.txt", "so that the order of the tools changes") },
		func() { run.Work(100) },
		func() {
			run.Call(ledger.ToolHypothesis, toy.Args{"id": "H0", "status": "rejected"}, event.ToolResult{})
		},
		func() {
			run.Call(ledger.ToolEvidence, toy.Args{"id": "E0", "ref": 5, "refutes": []string{"H0"}}, event.ToolResult{})
		},
		func() { run.Work(200).Finish(40) },
	} {
		step()
		summary := must(run.Flush(ctx, runs))
		answers, wanted = append(answers, must(library.Analysis(ctx, summary))), append(wanted, encoded(must(analysis.Of(ctx, runs.Store, summary.RunID))))
	}
	for i, answer := range answers {
		if got := encoded(answer); got != wanted[i] {
			t.Errorf("after step %d, the analysis is\n%s\nand reading the whole log gives\n%s", i, got, wanted[i])
		}
	}
	versions := must(library.Graph(ctx, run.Summary())).Evidence[0].Versions
	if len(versions) != 2 || len(versions[0].Supports) != 1 || len(versions[1].Refutes) != 1 || versions[0].Event >= versions[1].Event {
		t.Errorf("the versions of a revised record are %+v", versions)
	}
	if runs.read != run.Summary().Events {
		t.Errorf("%d events were read of %d", runs.read, run.Summary().Events)
	}
}

func TestAFullShelfDropsWhatWasAskedForLongestAgo(t *testing.T) {
	library, runs := newLibrary(t)
	ctx := t.Context()
	var stored []event.Summary
	for range 3 {
		stored = append(stored, must(replaytest.Start("").Work(100).Flush(ctx, runs)))
	}
	library.outlines.room = 250 * (&outline{rows: make([]Row, 1)}).size()
	for i, step := range []struct {
		run    int
		cached bool
	}{{0, false}, {1, false}, {0, true}, {2, false}, {0, true}, {1, false}, {0, true}} {
		before := runs.read
		if must(library.Outline(ctx, stored[step.run])); step.cached != (runs.read == before) {
			t.Errorf("step %d read %d events", i, runs.read-before)
		}
	}
	runs.failure = errors.New("the database is away")
	if _, err := library.Outline(ctx, stored[2]); !errors.Is(err, runs.failure) {
		t.Errorf("a failing store gave %v", err)
	}
	runs.failure = nil
	if rows := must(library.Outline(ctx, stored[2])); len(rows) != stored[2].Events {
		t.Errorf("after a failure, the outline has %d rows", len(rows))
	}
}
