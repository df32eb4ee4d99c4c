package worker_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/store"
)

func (r *rig) expectReason(reason string, ids ...string) {
	r.t.Helper()
	for _, run := range r.runs(ids...) {
		if !strings.Contains(run.Reason, reason) {
			r.t.Errorf("run %s gives the reason %q, want %q", run.RunID, run.Reason, reason)
		}
	}
}

func TestABatchStopsAtItsTokenLimitAcrossWorkers(t *testing.T) {
	withRig(t, 4, func(r *rig) {
		const limit = 3 * turnTokens
		options := r.options()
		options.Capacity = 1
		r.start(options)
		r.start(options)
		ids := r.enqueue("a", 3, limit)
		r.untilEmpty()
		r.expect(store.Paused, ids...)
		r.expectReason("at its limit of 300 tokens", ids...)
		if spent, err := r.store.Spent(r.ctx, "batch-a"); err != nil || spent < limit || spent > limit+turnTokens {
			r.t.Errorf("the batch took %d tokens, %v", spent, err)
		}
		if err := r.Resume(r.ctx, r.runs(ids...), nil); !errors.Is(err, runner.ErrBatchStopped) {
			r.t.Errorf("resuming at the limit: %v", err)
		}
		r.must(r.Resume(r.ctx, r.runs(ids...), new(int64(0))))
		r.untilEmpty()
		r.expect(ended, ids...)
	})
}

func TestAProviderCanStopABatchButNoOther(t *testing.T) {
	for reason, tamper := range map[string]func(*model.Reply) error{
		model.ErrAccount.Error(): func(*model.Reply) error { return model.ErrAccount },
		"reports no token usage": func(reply *model.Reply) error { //nolint:unparam // The table sets its signature.
			reply.Tokens = event.Tokens{}
			return nil
		},
	} {
		withRig(t, 2, func(r *rig) {
			r.must(r.SetSlots(r.ctx, 1))
			r.tamper.Store(&tamper)
			ids := r.enqueue("a", 3, 1e6)
			r.enqueue("b", 1, 0)
			r.start(r.options())
			r.until("b has begun", func() bool { return r.run("b1").Events > 1 })
			r.tamper.Store(nil)
			r.untilEmpty()
			r.expect(ended, "b1")
			r.expect(store.Paused, "a2", "a3")
			r.expectReason(reason, ids...)
			r.must(r.Resume(r.ctx, r.runs(ids...), nil))
			r.untilEmpty()
			r.expect(ended, ids...)
		})
	}
}
