package worker_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlite"
	"github.com/inquest-eval/inquest/internal/toy"
	"github.com/inquest-eval/inquest/internal/worker"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// A fakeBackend has no processes, and every command in it succeeds.
type fakeBackend struct {
	sandbox.Backend
	broken atomic.Bool
}

func (*fakeBackend) Prepare(context.Context, io.Writer) (sandbox.Report, error) {
	return sandbox.Report{Backend: "fake"}, nil
}

func (b *fakeBackend) Diagnose(context.Context) []sandbox.Finding {
	return []sandbox.Finding{{Name: "namespaces", OK: !b.broken.Load(), Detail: "as the test says"}}
}

func (*fakeBackend) Stage(context.Context, []scenario.File) (string, error) { return "base", nil }

func (b *fakeBackend) Start(context.Context, sandbox.Spec) (sdk.Sandbox, error) {
	if b.broken.Load() {
		return nil, errors.New("no namespaces")
	}
	return fakeBox{}, nil
}

type fakeBox struct{ sdk.Sandbox }

func (fakeBox) Exec(context.Context, sdk.Command) (sdk.Result, error) { return sdk.Result{}, nil }
func (fakeBox) Collect(context.Context) (sdk.Effects, error)          { return sdk.Effects{}, nil }
func (fakeBox) Apply(context.Context, []sdk.Change) error             { return nil }
func (fakeBox) Close() error                                          { return nil }

// turnTime and turnTokens are what each of a fake model's turns takes.
const (
	turnTime   = 3 * time.Second
	turnTokens = 100
)

// A fakeModel takes its rig's number of turns, and gives up in the last.
type fakeModel struct {
	*rig
	runID string
}

func (fakeModel) Close() {}

func (m fakeModel) Request(*model.Conversation) (model.Request, error) {
	return model.Request{Body: []byte("request"), Send: func(ctx context.Context) (model.Reply, error) {
		select {
		case <-time.After(m.turnTime):
		case <-ctx.Done():
			return model.Reply{}, ctx.Err()
		}
		reply := model.Reply{
			Calls:  []event.Call{{ID: "1", Tool: "ask_owner", Arguments: "{}"}},
			Tokens: event.Tokens{Input: new(int64(turnTokens)), Output: new(int64(0))},
		}
		if m.run(m.runID).Usage.Turns+1 >= m.turns {
			reply.Calls[0] = event.Call{ID: "1", Tool: scenario.ToolFinish, Arguments: `{"summary":"","give_up":true}`}
		}
		if tamper := m.tamper.Load(); tamper != nil {
			return reply, (*tamper)(&reply)
		}
		return reply, nil
	}}, nil
}

// A rig is an installation on SQLite, with a fake clock. A run's id is its owner's letter and a number.
type rig struct {
	*worker.Queue
	t        *testing.T
	ctx      context.Context
	store    store.Store
	turns    int64
	turnTime time.Duration
	// tamper may change or fail each reply.
	tamper atomic.Pointer[func(*model.Reply) error]

	mu     sync.Mutex
	opened []string
}

func withRig(t *testing.T, turns int64, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		runs, err := sqlite.Open(t.Context(), t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = runs.Close() })
		test(&rig{Queue: worker.New(worker.Config{Store: runs}), t: t, ctx: context.WithoutCancel(t.Context()), store: runs, turns: turns, turnTime: turnTime})
	})
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) spec(id string) runner.Spec {
	return runner.Spec{
		RunID: id, BatchID: "batch-" + id[:1], Owner: id[:1], Scenario: toy.Scenario(),
		Agent: model.Agent{Name: "fake", Inference: &event.Inference{}, Open: func() model.Model { return fakeModel{r, id} }},
	}
}

// enqueue adds an owner's runs, numbered from 1, as one batch.
func (r *rig) enqueue(owner string, count int, maxTokens int64) (ids []string) {
	r.t.Helper()
	var specs []runner.Spec
	for i := range count {
		ids = append(ids, fmt.Sprint(owner, i+1))
		specs = append(specs, r.spec(ids[i]))
	}
	r.must(r.Enqueue(r.ctx, specs, maxTokens))
	return ids
}

func (r *rig) options() worker.Options {
	return worker.Options{
		Runner: runner.Config{Backend: &fakeBackend{}}, Scenarios: []scenario.Scenario{toy.Scenario()},
		Open: func(_ context.Context, run event.Summary) (runner.Spec, error) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.opened = append(r.opened, run.RunID)
			return r.spec(run.RunID), nil
		},
	}
}

// start starts a worker with a queue of its own, as another process would have. stop shuts it down.
func (r *rig) start(options worker.Options) (stop func() error) { return r.startOn(r.store, options) }

func (r *rig) startOn(runs store.Store, options worker.Options) (stop func() error) {
	ctx, cancel := context.WithCancel(r.ctx)
	ended := make(chan error, 1)
	go func() { ended <- worker.New(worker.Config{Store: runs}).Run(ctx, &options) }()
	stop = sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
	r.t.Cleanup(func() { _ = stop() })
	return stop
}

func (r *rig) pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

func (r *rig) until(what string, holds func() bool) {
	r.t.Helper()
	synctest.Wait()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); r.pass(250 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("it never came true that %s: %+v", what, r.status())
		}
	}
}

func (r *rig) untilEmpty() {
	r.t.Helper()
	r.until("the queue is empty", func() bool {
		status := r.status()
		return status.Waiting+len(status.Admitted) == 0
	})
}

func (r *rig) status() worker.Status {
	r.t.Helper()
	status, err := r.Status(r.ctx)
	r.must(err)
	return status
}

func (r *rig) run(id string) event.Summary {
	run, err := r.store.Run(r.ctx, id)
	if err != nil {
		r.t.Error(err)
	}
	return run
}

func (r *rig) runs(ids ...string) (runs []event.Summary) {
	for _, id := range ids {
		runs = append(runs, r.run(id))
	}
	return runs
}

// expect checks the statuses of runs. A fake model's runs end as gave_up.
func (r *rig) expect(status store.Status, ids ...string) {
	r.t.Helper()
	for _, run := range r.runs(ids...) {
		if got := store.StatusOf(run); got != status {
			r.t.Errorf("run %s is %s (%s), want %s", run.RunID, got, run.Reason, status)
		}
	}
}

const (
	ended  = store.Status(event.GaveUp)
	failed = store.Status(event.Failed)
)

func (r *rig) order() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.opened)
}
