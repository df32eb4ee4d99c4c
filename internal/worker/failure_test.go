package worker_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/vault"
)

// abandon leaves a run as a worker does that dies with it, or before it takes the ticket.
func (r *rig) abandon(id string, taken bool) store.QueuedRun {
	r.t.Helper()
	gate, err := r.store.Gate(r.ctx)
	r.must(err)
	run := store.QueuedRun{RunID: id, Owner: id[:1], Ticket: gate.Ticket + 1, Pool: "gone"}
	r.must(r.store.Admit(r.ctx, gate, []store.QueuedRun{run}))
	if taken {
		run, err = r.store.Take(r.ctx, run.Ticket, "dead")
		r.must(err)
	}
	return run
}

func (r *rig) lose(id string, times int) {
	r.t.Helper()
	for range times {
		r.must(r.store.PutBack(r.ctx, r.abandon(id, true), store.Setback{Lost: true}))
	}
}

func TestOnlyAFreeClaimLetsARunBeTakenBack(t *testing.T) {
	withRig(t, 1, func(r *rig) {
		r.must(r.SetSlots(r.ctx, 3))
		r.enqueue("a", 3, 0)
		r.abandon("a1", true)
		r.abandon("a2", false)
		r.abandon("a3", true)
		_, release, err := r.store.Claim(r.ctx, "a3")
		r.must(err)
		r.start(r.options())
		r.pass(15 * time.Second)
		r.expect(ended, "a1", "a2")
		if held := r.status().Admitted; len(held) != 1 || held[0].Worker != "dead" {
			r.t.Errorf("a silent worker that holds its claim has %+v", held)
		}
		release()
		if active, err := r.Drain(r.ctx, 0); err != nil || len(active) > 0 {
			r.t.Errorf("a dead worker's runs hold up a drain: %v, %v", active, err)
		}
	})
}

func TestARunThatKeepsLosingWorkersFails(t *testing.T) {
	withRig(t, 4, func(r *rig) {
		r.must(r.SetSlots(r.ctx, 4))
		r.enqueue("a", 3, 0)
		r.lose("a1", 4)
		r.lose("a2", 3)
		r.lose("a3", 2)
		r.start(r.options())
		r.until("a2 has begun", func() bool { return r.run("a2").Events > 1 })
		r.pass(time.Second)
		r.expect(failed, "a1")
		r.expectReason("lost its worker 4 times in a row", "a1")
		r.expect(store.Queued, "a3") // It is kept apart until the other suspect gets further.
		r.pass(turnTime + time.Second)
		r.expect(store.Running, "a2", "a3")
		r.must(r.Resume(r.ctx, r.runs("a1"), nil))
		r.untilEmpty()
		r.expect(ended, "a1", "a2", "a3")
	})
}

func TestARunThatCannotBeOpenedFailsAndCanBeResumed(t *testing.T) {
	withRig(t, 1, func(r *rig) {
		r.enqueue("a", 1, 0)
		options := r.options()
		options.Open = func(context.Context, event.Summary) (runner.Spec, error) {
			return runner.Spec{}, errors.New("credential work is gone")
		}
		stop := r.start(options)
		r.untilEmpty()
		r.must(stop())
		r.expect(failed, "a1")
		r.expectReason("credential work is gone", "a1")
		r.start(r.options())
		r.must(r.Resume(r.ctx, r.runs("a1"), nil))
		r.untilEmpty()
		r.expect(ended, "a1")
	})
}

func TestAnUnfitWorkerRetiresAndFailsNoRun(t *testing.T) {
	for _, cause := range []string{"namespaces", vault.ErrLocked.Error()} {
		withRig(t, 1, func(r *rig) {
			options := r.options()
			options.Vault = vault.New(r.store, vault.KeySource{Secret: "not the key of the other machines"})
			if cause != "namespaces" {
				options.Open = func(ctx context.Context, _ event.Summary) (runner.Spec, error) {
					return runner.Spec{}, options.Vault.Check(ctx)
				}
			}
			stop := r.start(options)
			r.pass(time.Second)
			if cause == "namespaces" {
				options.Runner.Backend.(*fakeBackend).broken.Store(true)
			} else {
				r.must(r.store.InitVault(r.ctx, store.VaultKey{ID: "another", Salt: []byte("salt")}))
			}
			r.enqueue("a", 1, 0)
			r.pass(5 * time.Second)
			for when, err := range map[string]error{"can no longer play": stop(), "cannot play": r.Run(r.ctx, &options)} {
				if err == nil || !strings.Contains(err.Error(), when) || !strings.Contains(err.Error(), cause) {
					r.t.Errorf("got %v, want %s and %s", err, when, cause)
				}
			}
			r.start(r.options())
			r.untilEmpty()
			r.expect(ended, "a1")
		})
	}
}

// A flakyStore refuses the first few tool results.
type flakyStore struct {
	store.Store
	refusals atomic.Int32
}

func (s *flakyStore) Append(ctx context.Context, entry store.Entry) error {
	if entry.Event.Type == (&event.ToolResult{}).Type() && s.refusals.Add(-1) >= 0 {
		return errors.New("the disk is full")
	}
	return s.Store.Append(ctx, entry)
}

func TestOnlyALastingFaultOfTheStoreFailsARun(t *testing.T) {
	withRig(t, 2, func(r *rig) {
		flaky := &flakyStore{Store: r.store}
		r.startOn(flaky, r.options())
		flaky.refusals.Store(3)
		r.enqueue("a", 1, 0)
		r.untilEmpty()
		if r.expect(ended, "a1"); r.run("a1").Resumes != 3 {
			r.t.Errorf("it was resumed %d times", r.run("a1").Resumes)
		}
		flaky.refusals.Store(100)
		r.enqueue("b", 1, 0)
		r.untilEmpty()
		r.expect(failed, "b1")
		r.expectReason("4 times in a row: the disk is full", "b1")
	})
}

// An awayStore has lost its blobs' location, which tool results need.
type awayStore struct {
	store.Store
	away atomic.Bool
}

func (s *awayStore) CheckBlobs(context.Context) error {
	if s.away.Load() {
		return errors.New("the bucket does not answer")
	}
	return nil
}

func (s *awayStore) Append(ctx context.Context, entry store.Entry) error {
	if err := s.CheckBlobs(ctx); err != nil && entry.Event.Type == (&event.ToolResult{}).Type() {
		return err
	}
	return s.Store.Append(ctx, entry)
}

func TestRunsWaitOutAnOutageOfTheBlobs(t *testing.T) {
	withRig(t, 2, func(r *rig) {
		blobs := &awayStore{Store: r.store}
		blobs.away.Store(true)
		ids := r.enqueue("a", 3, 0)
		r.startOn(blobs, r.options())
		r.pass(time.Minute)
		queued, err := r.store.Queued(r.ctx, ids)
		if r.must(err); len(queued) != 3 || queued[0].Losses > 0 || len(r.order()) != store.DefaultSlots {
			r.t.Errorf("the queue holds %+v, after opening %v", queued, r.order())
		}
		blobs.away.Store(false)
		r.untilEmpty()
		r.expect(ended, ids...)
	})
}
