package slowbleed

import (
	"cmp"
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
		slowdown := func() float64 {
			return f.guest(second.service).tailMillis() / second.service.tail / second.service.crowding
		}
		if own := f.guest(first.service).own(); own == 0 || f.now()[0].failing <= own || slowdown() > 1.04 {
			t.Errorf("seed %d: the cause fails %v, the gateway %v, and the masked one is slower by %v", p.seed, own, f.now()[0].failing, slowdown())
		}
		f.change(first, middle(first))
		f.advance(60)
		if f.now()[0].failing != 0 || slowdown() < 1.6 || !slices.Equal(f.unsound(), []*resource{second}) {
			t.Errorf("seed %d: after one fix the gateway fails %v, and the second cause is slower by %v", p.seed, f.now()[0].failing, slowdown())
		}
		if g := f.guest(second.service); g.load < 1.2 || f.at(g.service, -1).load > 0.5 {
			t.Errorf("seed %d: the masked service carries %v in the brownout and %v after it", p.seed, f.at(g.service, -1).load, g.load)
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

func TestALeakingWorkerIsReplacedAtItsLimit(t *testing.T) {
	f := newFleet(newPlot(seedWith(t, memory, 0)))
	r := f.culprits[0]
	g := f.guest(r.service)
	g.filled[memory] = r.room + r.spike - 9.5*r.growth(g.ofPeak)
	if f.advance(11); f.guest(r.service).emptied[memory] != 10 {
		t.Errorf("the worker dates from tick %d", f.guest(r.service).emptied[memory])
	}
}

func TestWhatFillsFailsRequestsOnlyWhenABurstReachesItsLimit(t *testing.T) {
	for _, p := range manyPlots() {
		f := newFleet(p)
		for _, r := range p.resources() {
			if g := f.guest(r.service); r.kind.fills() && g.bleeding[r.kind] > 0 != (g.level(r.kind)+r.spike >= r.limit) {
				t.Errorf("seed %d: %s fails %v at %v and a burst of %v, of %v", p.seed, r.title(), g.bleeding[r.kind], g.level(r.kind), r.spike, r.limit)
			}
		}
	}
}

func TestLatencyAloneSeldomNamesTheSecondCause(t *testing.T) {
	plots := slices.DeleteFunc(manyPlots(), (*plot).healthy)
	widest, slowed := 0, 0
	for _, p := range plots {
		f := newFleet(p)
		f.change(p.culprits[0], middle(p.culprits[0]))
		leads := func(measure func(guest) float64) bool {
			return slices.MaxFunc(f.now(), func(a, b guest) int { return cmp.Compare(measure(a), measure(b)) }).service == p.culprits[1].service
		}
		if leads(func(g guest) float64 { return g.tailMillis() / g.median }) {
			widest++
		}
		if leads(func(g guest) float64 { return g.tailMillis() / g.tail / g.crowding }) {
			slowed++
		}
	}
	if 5*widest > 2*len(plots) || slowed != len(plots) {
		t.Errorf("of %d, it has the widest spread in %d, and has slowed most beside its host in %d", len(plots), widest, slowed)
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
