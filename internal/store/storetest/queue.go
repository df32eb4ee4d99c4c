package storetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
)

var queueNeeds = []string{store.Need("toy", "1")}

// A queueRig has runs of the batch "batch", which belong to the owner named by their first letter.
type queueRig struct {
	store.Store
	t        *testing.T
	journals map[string]*store.Journal
}

func newQueueRig(t *testing.T, s store.Store, ids ...string) queueRig {
	r := queueRig{s, t, map[string]*store.Journal{}}
	var starts []event.Summary
	for _, id := range ids {
		starts = append(starts, event.Summary{
			RunStarted: event.RunStarted{RunID: id, BatchID: "batch", Scenario: "toy", ScenarioVersion: "1"}, Standing: event.Standing{Owner: id[:1]},
		})
	}
	r.must(s.Reserve(t.Context(), starts))
	r.expect("before the runs are stored")
	for _, start := range starts {
		r.journals[start.RunID] = store.NewJournal(s, start.RunID, nil).OwnedBy(start.Owner)
		r.log(start.RunID, &start.RunStarted)
	}
	return r
}

func (r queueRig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r queueRig) log(id string, payload event.Payload) {
	r.t.Helper()
	_, err := r.journals[id].Append(r.t.Context(), 0, payload)
	r.must(err)
}

func (r queueRig) candidates(few int) (ids []string) {
	r.t.Helper()
	found, err := r.Candidates(r.t.Context(), queueNeeds, few)
	r.must(err)
	for _, run := range found {
		ids = append(ids, run.RunID)
	}
	return ids
}

func (r queueRig) expect(when string, waiting ...string) {
	r.t.Helper()
	if got := r.candidates(100); !slices.Equal(got, waiting) {
		r.t.Errorf("%s, the candidates are %v, want %v", when, got, waiting)
	}
}

func (r queueRig) take(id string) store.QueuedRun {
	r.t.Helper()
	gate, err := r.Gate(r.t.Context())
	r.must(err)
	r.must(r.Admit(r.t.Context(), gate, []store.QueuedRun{{RunID: id, Owner: id[:1], Ticket: gate.Ticket + 1, Pool: "pool"}}))
	run, err := r.Take(r.t.Context(), gate.Ticket+1, "worker")
	r.must(err)
	return run
}

func testQueueOrder(t *testing.T, connect Connect) {
	ctx, r := t.Context(), newQueueRig(t, connect(), "a3", "a1", "b1", "a2", "b2", "b3")
	r.expect("at first", "a3", "a1", "b1", "a2", "b2", "b3")
	if got := r.candidates(1); !slices.Equal(got, []string{"a3", "b1"}) {
		t.Errorf("each owner's first are %v", got)
	}
	if found, err := r.Candidates(ctx, []string{store.Need("toy", "2")}, 1); err != nil || len(found) > 0 {
		t.Errorf("another version has %v, %v", found, err)
	}
	backlog, err := r.Backlog(ctx)
	if r.must(err); len(backlog) != 2 || backlog[1].Owner != "b" || backlog[1].Runs != 3 || time.Since(backlog[1].Oldest).Abs() > time.Hour {
		t.Errorf("the backlog is %+v", backlog)
	}

	r.must(r.PutOrder(ctx, "a3", store.Order{Kind: store.OrderPause}))
	r.log("a1", &event.RunFinished{Outcome: event.Cancelled})
	r.must(r.SetDeleted(ctx, "b1", true))
	taken := r.take("b2")
	r.must(r.Withdraw(ctx, []string{"b2", "b3"}))
	r.expect("after pausing, cancelling, deleting and withdrawing", "a2")
	queued, err := r.Queued(ctx, []string{"a3", "a1", "b1", "b2", "b3"})
	if r.must(err); len(queued) != 1 || queued[0] != taken {
		t.Errorf("still queued: %+v", queued)
	}
	for _, id := range []string{"a1", "a2"} {
		r.must(r.PutOrder(ctx, id, store.Order{Kind: store.OrderCancel}))
	}
	for ended, want := range map[bool]string{true: "a1", false: "a2"} {
		if got, err := r.Cancellations(ctx, ended); err != nil || !slices.Equal(got, []string{want}) {
			t.Errorf("the cancellations with ended=%v are %v, %v", ended, got, err)
		}
	}
	r.must(r.Sweep(ctx))
	r.must(r.Requeue(ctx, []event.Summary{r.journals["a3"].Summary(), r.journals["a2"].Summary()}))
	r.must(r.PutBack(ctx, taken, store.Setback{}))
	r.expect("after resuming", "a2", "b2", "a3")
}

func testTickets(t *testing.T, connect Connect) {
	ctx, r := t.Context(), newQueueRig(t, connect(), "a1")
	first := r.take("a1")
	if _, err := r.Take(ctx, first.Ticket, "other"); !errors.Is(err, store.ErrStale) {
		t.Errorf("a ticket was taken twice: %v", err)
	}
	if err := r.PutBack(ctx, store.QueuedRun{Ticket: first.Ticket}, store.Setback{}); !errors.Is(err, store.ErrStale) {
		t.Errorf("a taken ticket ran out: %v", err)
	}
	r.must(r.PutBack(ctx, first, store.Setback{Lost: true}))
	second := r.take("a1")
	if second.Losses != 1 || second.Strikes != 1 || second.Served != 2 || second.Pool != "pool" {
		t.Errorf("after a loss: %+v", second)
	}
	r.must(r.Dequeue(ctx, first.Ticket))
	r.must(r.Acquit(ctx, second.Ticket))
	admitted, err := r.Admitted(ctx)
	if r.must(err); len(admitted) != 1 || admitted[0].Strikes != 0 || admitted[0].Losses != 1 {
		t.Errorf("after a void ticket and an acquittal: %+v", admitted)
	}

	r.log("a1", &event.RunFinished{Outcome: event.Failed, Resumable: true})
	r.must(r.Requeue(ctx, []event.Summary{r.journals["a1"].Summary()}))
	r.must(r.Dequeue(ctx, second.Ticket))
	r.expect("when a failed run is resumed before its worker has let go", "a1")
	r.log("a1", &event.BudgetRaised{})
	third := r.take("a1")
	r.must(r.Requeue(ctx, []event.Summary{r.journals["a1"].Summary()}))
	r.expect("when it is resumed again before its new worker has logged anything")
	r.must(r.PutBack(ctx, third, store.Setback{Delay: time.Hour}))
	r.expect("during a delay")
}

func testAdmissionRace(t *testing.T, connect Connect) {
	ctx, r := t.Context(), newQueueRig(t, connect(), "a0", "a1", "a2", "a3")
	gate, err := r.Gate(ctx)
	if r.must(err); gate.Slots != store.DefaultSlots || gate.Draining {
		t.Errorf("a new gate is %+v", gate)
	}
	var won atomic.Int32
	var racing sync.WaitGroup
	for i := range 4 {
		s := connect()
		racing.Go(func() {
			if err := s.Admit(ctx, gate, []store.QueuedRun{{RunID: fmt.Sprint("a", i), Owner: "a", Ticket: 1}}); err == nil {
				won.Add(1)
			} else if !errors.Is(err, store.ErrStale) {
				t.Error(err)
			}
		})
	}
	if racing.Wait(); won.Load() != 1 || len(r.candidates(9)) != 3 {
		t.Errorf("%d dispatchers admitted a run on one view", won.Load())
	}
	for name, change := range map[string]func() error{
		"slots": func() error { return r.SetSlots(ctx, 1) }, "draining": func() error { return r.SetDraining(ctx, true) },
	} {
		gate, err = r.Gate(ctx)
		r.must(errors.Join(err, change()))
		if err := r.Admit(ctx, gate, []store.QueuedRun{{RunID: r.candidates(1)[0], Ticket: 2}}); !errors.Is(err, store.ErrStale) {
			t.Errorf("admission missed a change of %s: %v", name, err)
		}
	}
}

func testAllowance(t *testing.T, connect Connect) {
	ctx, r := t.Context(), newQueueRig(t, connect(), "a1", "a2", "a3")
	for _, id := range []string{"a1", "a2"} {
		r.log(id, &event.ProviderReply{Tokens: event.Tokens{Input: new(int64(3e9)), Output: new(int64(1))}})
	}
	if spent, err := r.Spent(ctx, "batch"); err != nil || spent != 6e9+2 {
		t.Errorf("spent %d, %v", spent, err)
	}
	r.must(errors.Join(r.LimitBatch(ctx, "batch", 5e9), r.StopBatch(ctx, "batch", "first"), r.StopBatch(ctx, "batch", "second")))
	if got, err := r.Allowance(ctx, "batch"); err != nil || got != (store.Allowance{MaxTokens: 5e9, Stopped: "first"}) {
		t.Errorf("the allowance is %+v, %v", got, err)
	}
	r.expect("in a stopped batch")
	halted, err := r.Halted(ctx, 2)
	if r.must(err); len(halted) != 2 || halted[0].Stopped != "first" {
		t.Fatalf("halted: %+v", halted)
	}
	r.must(r.Dismiss(ctx, halted[0]))
	r.must(r.Requeue(ctx, []event.Summary{r.journals["a2"].Summary()}))
	r.must(r.Dismiss(ctx, halted[1]))
	r.expect("once the batch goes on", "a2", "a3")
}

func testHeartbeats(t *testing.T, connect Connect) {
	ctx, r := t.Context(), newQueueRig(t, connect())
	for i, id := range []string{"one", "two", "one", "three"} {
		r.must(r.Beat(ctx, id, json.RawMessage(fmt.Sprint(i)), time.Hour))
	}
	r.must(r.ForgetWorker(ctx, "three"))
	beats, err := r.Heartbeats(ctx)
	if r.must(err); len(beats) != 2 || string(beats[0].Report) != "2" || !beats[0].Seen.After(beats[1].Seen) {
		t.Errorf("got %+v", beats)
	}
	r.must(r.Beat(ctx, "two", json.RawMessage("4"), -time.Hour))
	if beats, err = r.Heartbeats(ctx); err != nil || len(beats) > 0 {
		t.Errorf("silent workers are kept: %+v, %v", beats, err)
	}
}
