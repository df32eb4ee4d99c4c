package worker_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/toy"
	"github.com/inquest-eval/inquest/internal/worker"
	"github.com/inquest-eval/inquest/scenario"
)

func TestOwnersTakeTurnsAtOneSlot(t *testing.T) {
	withRig(t, 1, func(r *rig) {
		r.must(r.SetSlots(r.ctx, 1))
		r.enqueue("a", 4, 0)
		r.enqueue("b", 2, 0)
		r.start(r.options())
		r.until("b has begun", func() bool { return slices.Contains(r.order(), "b1") })
		r.enqueue("c", 1, 0)
		r.untilEmpty()
		if got := strings.Join(r.order(), " "); got != "a1 b1 c1 a2 b2 a3 a4" {
			r.t.Errorf("the order was %s", got)
		}
	})
}

func TestSlotsChangeLiveAndGoToWhoHoldsFewest(t *testing.T) {
	withRig(t, 5, func(r *rig) {
		holders := func(want string) {
			r.t.Helper()
			r.pass(time.Second)
			var got []string
			for _, run := range r.status().Admitted {
				got = append(got, run.RunID)
			}
			if strings.Join(got, " ") != want {
				r.t.Errorf("the slots are held by %v, want %s", got, want)
			}
		}
		ids := r.enqueue("a", 4, 0)
		for range 3 { // Each has a dispatcher.
			r.start(r.options())
		}
		holders("a1 a2")
		ids = append(ids, r.enqueue("b", 3, 0)...)
		holders("a1 a2")
		r.must(r.SetSlots(r.ctx, 5))
		holders("a1 a2 b1 b2 a3")
		r.must(r.SetSlots(r.ctx, 1))
		holders("a1 a2 b1 b2 a3")
		r.until("the first two have ended", func() bool { return r.run("a1").Finished() && r.run("a2").Finished() })
		r.expect(store.Queued, "a4", "b3")
		r.untilEmpty()
		r.expect(ended, ids...)
		for _, run := range r.runs(ids...) {
			if run.Resumes > 0 {
				r.t.Errorf("run %s was disturbed", run.RunID)
			}
		}
		for _, wrong := range []int{0, 257} {
			if err := r.SetSlots(r.ctx, wrong); !errors.Is(err, worker.ErrSlots) {
				r.t.Errorf("%d slots: %v", wrong, err)
			}
		}
	})
}

func TestAWorkerGetsOnlyWhatItHasRoomAndScenariosFor(t *testing.T) {
	withRig(t, 1, func(r *rig) {
		r.must(r.SetSlots(r.ctx, 9))
		r.enqueue("a", 3, 0)
		newer, other := toy.Scenario(), r.options()
		newer.Version = "2.0.0"
		other.Scenarios = []scenario.Scenario{newer}
		r.start(other)
		r.pass(10 * time.Second)
		if status := r.status(); len(r.order()) > 0 || len(status.Admitted) > 0 || status.Unplayable["toy@1.0.0"] != 3 {
			r.t.Errorf("with no worker for its runs, the queue is %+v", status)
		}
		small := r.options()
		small.Capacity = 1
		r.start(small)
		r.pass(time.Second)
		if status := r.status(); len(status.Admitted) != 1 || len(status.Unplayable) > 0 {
			r.t.Errorf("with room for one run, the queue is %+v", status)
		}
		r.untilEmpty()
		r.expect(ended, "a1", "a2", "a3")
	})
}
