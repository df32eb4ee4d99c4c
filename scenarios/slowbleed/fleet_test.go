package slowbleed

import (
	"math"
	"slices"
	"testing"
)

func middle(r *resource) int {
	lowest, highest := r.bounds()
	return int(math.Round((lowest + highest) / 2))
}

func TestTheFirstCauseMasksTheSecond(t *testing.T) {
	for _, p := range slices.DeleteFunc(manyPlots(), (*plot).healthy) {
		f, first, second := newFleet(p), p.culprits[0], p.culprits[1]
		slowdown := func() float64 { return f.guest(second.service).tailMillis() / second.service.tail }
		if own := f.guest(first.service).own(); own == 0 || f.now()[0].failing <= own || slowdown() > 1.02 {
			t.Errorf("seed %d: the cause fails %v, the gateway %v, and the masked one is slower by %v", p.seed, own, f.now()[0].failing, slowdown())
		}
		f.change(first, middle(first))
		f.advance(60)
		if f.now()[0].failing != 0 || slowdown() < 1.6 || !slices.Equal(f.unsound(), []*resource{second}) {
			t.Errorf("seed %d: after one fix the gateway fails %v, and the second cause is slower by %v", p.seed, f.now()[0].failing, slowdown())
		}
		if f.change(second, middle(second)); len(f.unsound()) > 0 {
			t.Errorf("seed %d is unsound after both fixes", p.seed)
		}
	}
}

func TestARestartRelievesMostCausesForAWhile(t *testing.T) {
	for k := range kinds {
		f := newFleet(newPlot(seedWith(t, k, 0)))
		r := f.culprits[0]
		f.restart(r.service)
		f.advance(warmUp - 1)
		if relieved := f.guest(r.service).own() == 0; relieved == k.outlastsRestart() || r.holds(f.value(r)) {
			t.Errorf("%s: relieved %t", r.cause, relieved)
		}
		for f.guest(r.service).own() == 0 && f.tick() < r.initial() {
			f.advance(f.tick() + 1)
		}
		if f.guest(r.service).own() == 0 {
			t.Errorf("%s did not come back", r.cause)
		}
	}
}

func TestALeakingWorkerIsReplacedBeforeItIsDue(t *testing.T) {
	f := newFleet(newPlot(seedWith(t, memory, 0)))
	r := f.culprits[0]
	born := f.guest(r.service).emptied[memory]
	f.advance(born + r.initial() - 1)
	if lived := f.guest(r.service).emptied[memory] - born; math.Abs(float64(lived)-r.needed*f.Peak) > 1 {
		t.Errorf("it lived %d minutes, and its memory lasts %.0f", lived, r.needed*f.Peak)
	}
}

func TestANeedlessFixDoesHarm(t *testing.T) {
	f := newFleet(newPlot(healthySeed))
	r := f.Services[0].resources[pool]
	f.change(r, r.tolerated+1)
	f.advance(warmUp - 1)
	early := f.now()[0].failing
	if f.advance(warmUp); early != 0 || f.now()[0].failing == 0 || len(f.unsound()) != 1 {
		t.Errorf("it fails %v at first and then %v", early, f.now()[0].failing)
	}
}
