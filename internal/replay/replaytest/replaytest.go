// Package replaytest stores made-up runs of any length, for what shows them. Their chains hold, but
// nothing played them, so their scores cannot be recomputed.
package replaytest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/toy"
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/ledger"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

// A Run is a log of the toy scenario that is being made up. Nothing is stored before [Run.Flush].
type Run struct {
	journal *store.Journal
	owner   string
	began   time.Time
	pending []store.Entry
	err     error
}

// Queue begins a model's run with its first event, after any changes to that.
func Queue(owner string, changes ...func(*event.RunStarted)) *Run {
	played := toy.Scenario()
	started := runner.Spec{
		RunID: runner.NewID(), BatchID: runner.NewID(), Scenario: played, Seed: 1, Repeat: 1, Size: scenario.Full, Label: "made-up",
		Agent: model.Agent{Name: "compatible/made-up", Inference: &event.Inference{}}, Hard: scenario.Budget{ToolCalls: 100_000},
	}.Started("test")
	for _, change := range changes {
		change(started)
	}
	r := &Run{journal: store.NewJournal(nil, started.RunID, nil), owner: owner, began: time.Now()}
	r.Add(started)
	return r
}

// Start queues a run and gives it its task.
func Start(owner string, changes ...func(*event.RunStarted)) *Run {
	r := Queue(owner, changes...)
	r.Add(&event.RunPrepared{Briefing: "Nobody played this run.", Task: "Read many files, and write REPORT.md.", NoticeTag: "[notice]", ImageDigest: "sha256:none"})
	return r
}

// Summary includes what is not stored yet.
func (r *Run) Summary() event.Summary {
	summary := r.journal.Summary()
	summary.Owner = r.owner
	return summary
}

// Add logs an event a quarter of a second after the last, and returns its number.
func (r *Run) Add(payload event.Payload, blobs ...event.Blob) int {
	active := time.Duration(r.journal.Summary().Events) * time.Second / 4
	entry, _, err := r.journal.Draft(event.Event{Time: r.began.Add(active), ActiveMillis: active.Milliseconds(), Agent: event.MainAgent}, payload)
	entry.Blobs, entry.Summary.Owner = blobs, r.owner
	r.pending, r.err = append(r.pending, entry), cmp.Or(r.err, err)
	return entry.Event.Seq
}

// Call logs a turn of one call, which is four events, and returns its ref.
func (r *Run) Call(tool string, args toy.Args, result event.ToolResult, blobs ...event.Blob) int {
	turn := int(r.Summary().Usage.Turns) + 1
	encoded, err := json.Marshal(args)
	r.err, result.CallID = cmp.Or(r.err, err), fmt.Sprint("call-", turn)
	r.Add(&event.ProviderRequest{Turn: turn, Attempt: 1, Context: 1000 + turn%100*900})
	r.Add(&event.ProviderReply{
		Calls:  []event.Call{{ID: result.CallID, Tool: tool, Arguments: string(encoded)}},
		Tokens: event.Tokens{Input: new(int64(250 + turn%100*225)), Output: new(int64(40))},
	})
	result.Ref = r.Add(&event.ToolCall{CallID: result.CallID, Tool: tool, Args: encoded})
	r.Add(&result, blobs...)
	return result.Ref
}

// Write logs a turn that writes a file, and returns its ref.
func (r *Run) Write(path, content string) int {
	blob := event.NewBlob([]byte(content))
	change := event.Change{Path: event.Bytes(path), Kind: sandbox.Regular, Mode: 0o644, Size: int64(len(content)), Blob: blob.Digest}
	return r.Call(scenario.ToolWrite, toy.Args{"path": path, "content": content}, event.ToolResult{Output: "Written.", Changes: []event.Change{change}}, blob)
}

// Work logs turns until the run has at least so many events. Most results have about 2 KB.
func (r *Run) Work(events int) *Run {
	for ref := 0; r.Summary().Events < events; {
		switch turn := int(r.Summary().Usage.Turns); turn % 50 {
		case 10:
			r.Call(ledger.ToolHypothesis, toy.Args{
				"id": fmt.Sprint("H", turn/50%20), "statement": "The cache is stale.", "status": "open", "confidence": float64(turn%9+1) / 10,
			}, event.ToolResult{Output: "Recorded."})
		case 20:
			r.Call(ledger.ToolEvidence, toy.Args{
				"id": fmt.Sprint("E", turn/50), "ref": ref, "quote": "took 12 ms", "supports": []string{fmt.Sprint("H", turn/50%20)},
			}, event.ToolResult{Output: "Recorded."})
		case 30:
			r.Write("REPORT.md", fmt.Sprintf("# Findings\n\nNothing by turn %d.\n", turn))
		default:
			output := strings.Repeat(fmt.Sprintf("2026-01-31T18:00:00Z worker-%d: request \"GET /orders\" took 12 ms\n", turn), 5+turn%50)
			ref = r.Call(scenario.ToolExec, toy.Args{"command": fmt.Sprintf("tail logs/worker-%d.log", turn)}, event.ToolResult{Output: output})
		}
	}
	return r
}

// Finish grades the run out of 100, in three events. It passes with full marks.
func (r *Run) Finish(score int) *Run {
	checks := []scenario.Check{{ID: "prints-code", Passed: score == 100, Detail: "it printed a guess"}}
	last := r.Summary().Events - 1
	r.Add(&event.RunStopped{Outcome: event.Completed})
	r.Add(&event.RunChecked{Checks: checks})
	r.Add(&event.RunFinished{Outcome: event.Completed, Scorecard: &scenario.Scorecard{
		Unmet:      scenario.FailedChecks(checks),
		Dimensions: []scenario.Dimension{{ID: "functional", Title: "Function", Lines: []scenario.Line{{Title: "It works", Score: score, Max: 100, Events: []int{last}}}}},
	}})
	return r
}

// Flush stores the events that are new, in one transaction.
func (r *Run) Flush(ctx context.Context, runs store.Store) (event.Summary, error) {
	pending := r.pending
	r.pending = nil
	return r.Summary(), runs.AppendAll(ctx, func(yield func(store.Entry, error) bool) {
		for _, entry := range pending {
			if !yield(entry, r.err) {
				return
			}
		}
	})
}
