package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/inquest-eval/inquest/internal/store"
)

// suspectStrikes is how many workers a run loses before it is kept apart from others that did, so
// that the one which kills them takes no other down with it.
const suspectStrikes = 2

// admit fills the free slots. If another dispatcher gets ahead of it, it admits nothing.
func (q *Queue) admit(ctx context.Context, now view) ([]store.QueuedRun, error) {
	pools := poolsOf(now)
	free := now.Slots - len(now.admitted)
	var needs []string
	for _, p := range pools {
		if p.room > 0 {
			needs = append(needs, p.needs...)
		}
	}
	if now.Draining || free <= 0 || len(needs) == 0 {
		return nil, nil
	}
	waiting, err := q.store.Candidates(ctx, needs, free)
	chosen := choose(now, pools, waiting)
	if len(chosen) == 0 {
		return nil, err
	}
	if err = q.store.Admit(ctx, now.Gate, chosen); errors.Is(err, store.ErrStale) {
		q.changed.raise()
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return chosen, nil
}

// A pool is the live workers that have the same scenarios.
type pool struct {
	name  string
	needs []string
	room  int
}

func poolsOf(now view) (pools []*pool) {
	byName := map[string]*pool{}
	for _, member := range now.workers {
		if !member.takesRuns() {
			continue
		}
		if byName[member.Pool] == nil {
			byName[member.Pool] = &pool{name: member.Pool, needs: member.Scenarios}
			pools = append(pools, byName[member.Pool])
		}
		byName[member.Pool].room += member.Capacity
	}
	for _, run := range now.admitted {
		if member, known := now.worker(run.Worker); byName[run.Pool] != nil && (run.Worker == "" || known && member.takesRuns()) {
			byName[run.Pool].room--
		}
	}
	return pools
}

// choose gives each free slot to the owner who holds the fewest, and among those to the one who
// was served least lately. A run that lost its worker comes first, as the slot was its own.
func choose(now view, pools []*pool, waiting []store.QueuedRun) (chosen []store.QueuedRun) {
	held, served, suspectActive := map[string]int{}, map[string]int64{}, false
	hold := func(run store.QueuedRun) {
		held[run.Owner]++
		suspectActive = suspectActive || run.Strikes >= suspectStrikes
	}
	for _, run := range now.admitted {
		hold(run)
	}
	for _, run := range waiting {
		served[run.Owner] = run.Served
	}
	for len(now.admitted)+len(chosen) < now.Slots {
		// No run that is left out here could be admitted later in this round.
		waiting = slices.DeleteFunc(waiting, func(run store.QueuedRun) bool {
			return suspectActive && run.Strikes >= suspectStrikes || roomiest(pools, run.Need) == nil
		})
		if len(waiting) == 0 {
			break
		}
		next := slices.MinFunc(waiting, func(a, b store.QueuedRun) int {
			return cmp.Or(min(b.Strikes, 1)-min(a.Strikes, 1), held[a.Owner]-held[b.Owner], cmp.Compare(served[a.Owner], served[b.Owner]))
		})
		waiting = slices.DeleteFunc(waiting, func(run store.QueuedRun) bool { return run.RunID == next.RunID })
		to := roomiest(pools, next.Need)
		to.room--
		next.Ticket, next.Pool = now.Ticket+int64(len(chosen))+1, to.name
		served[next.Owner] = next.Ticket
		hold(next)
		chosen = append(chosen, next)
	}
	return chosen
}

func roomiest(pools []*pool, need string) (best *pool) {
	for _, p := range pools {
		if p.room > 0 && slices.Contains(p.needs, need) && (best == nil || p.room > best.room) {
			best = p
		}
	}
	return best
}
