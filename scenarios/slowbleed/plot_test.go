package slowbleed

import (
	"slices"
	"testing"

	"github.com/inquest-eval/inquest/scenario/draw"
)

// seedsFrom returns a run of seeds.
func seedsFrom(first draw.Seed, count int) []draw.Seed {
	seeds := make([]draw.Seed, count)
	for i := range seeds {
		seeds[i] = first + draw.Seed(i)
	}
	return seeds
}

// auditSeeds are those of make calibrate.
var auditSeeds = slices.Concat(seedsFrom(1, 20), seedsFrom(validationFrom, 15), seedsFrom(heldOutFrom+1, 15))

func manyPlots() []*plot {
	var plots []*plot
	for _, seed := range slices.Concat(seedsFrom(1000, 150), seedsFrom(validationFrom, 150), seedsFrom(draw.MaxSeed-149, 150)) {
		plots = append(plots, newPlot(seed))
	}
	return plots
}

// seedWith returns the first audit seed in which a kind is the cause at a place.
func seedWith(t *testing.T, k kind, place int) draw.Seed {
	t.Helper()
	for _, seed := range auditSeeds {
		if p := newPlot(seed); !p.healthy() && p.culprits[place].kind == k {
			return seed
		}
	}
	t.Fatalf("no audit seed has %s as cause %d", mechanisms[k].cause, place+1)
	return 0
}

const healthySeed draw.Seed = 15

func TestTheAuditSeedsCoverEveryCauseInBothPlaces(t *testing.T) {
	for k := range kinds {
		seedWith(t, k, 0)
		seedWith(t, k, 1)
	}
	if !newPlot(healthySeed).healthy() || !slices.Contains(auditSeeds, healthySeed) {
		t.Error("no audit seed is known to be a false alarm")
	}
}

func TestSplitsKeepTheirMechanisms(t *testing.T) {
	healthy, plots := 0, manyPlots()
	for _, p := range plots {
		if p.healthy() {
			healthy++
		}
		for _, r := range p.resources() {
			if r.role == guilty && r.split != splitOf(p.seed) || r.role == lookAlike && r.split > splitOf(p.seed) {
				t.Errorf("seed %d has %s in role %d", p.seed, r.title(), r.role)
			}
		}
	}
	if share := float64(healthy) / float64(len(plots)); share < 0.08 || share > 0.17 {
		t.Errorf("%d of %d plots are false alarms", healthy, len(plots))
	}
	if splitOf(Scenario().HeldOutFrom) != heldOut || splitOf(Scenario().HeldOutFrom-1) != development {
		t.Error("a suite's held-out seeds are not the scenario's")
	}
}

func TestOnlyTheCausesAreUnsoundAndEachHasAFix(t *testing.T) {
	rollbacks, causes := 0, 0
	for _, p := range manyPlots() {
		if unsound := newFleet(p).unsound(); len(unsound) != len(p.culprits) {
			t.Errorf("seed %d has %d unsound resources", p.seed, len(unsound))
		}
		for _, r := range p.culprits {
			lowest, highest := r.bounds()
			if r.holds(r.initial()) || !r.holds(int(lowest)+1) || !r.holds(int(highest)) || r.holds(int(highest)+1) || highest < 1.15*lowest {
				t.Errorf("seed %d: %s is at %d and holds from %v to %v", p.seed, r.title(), r.initial(), lowest, highest)
			}
			starves := func(value int) bool { return r.pressure(value, 1) > 1 }
			if starves(r.values[r.opening-1]) || slices.ContainsFunc(r.values[r.opening:], func(value int) bool { return !starves(value) }) {
				t.Errorf("seed %d: %s did not open at place %d of %v", p.seed, r.title(), r.opening, r.values)
			}
			if causes++; slices.ContainsFunc(r.values, r.holds) {
				rollbacks++
			}
		}
	}
	if rollbacks < causes*4/10 || rollbacks > causes*6/10 {
		t.Errorf("%d of %d causes can be rolled back", rollbacks, causes)
	}
}

func TestALookAlikeIsWhatTheTaskSays(t *testing.T) {
	for _, p := range manyPlots() {
		f := newFleet(p)
		for _, r := range slices.DeleteFunc(p.resources(), func(r *resource) bool { return r.role == guilty }) {
			worst := r.pressure(r.initial(), 1)
			if r.kind.fills() {
				worst = (r.limit - r.room + worst*r.room) / r.limit
			}
			if worst >= 0.75 != (r.role == lookAlike) {
				t.Errorf("seed %d: %s in role %d reaches %.2f of its limit", p.seed, r.title(), r.role, worst)
			}
		}
		for _, r := range slices.Concat(p.culprits, p.lookAlikes) {
			free := (r.room - f.guest(r.service).filled[r.kind]) / r.limit
			if r.kind.fills() && (r.role == lookAlike || r.latent) && (free < 0.17 || free > 0.26) {
				t.Errorf("seed %d: one reading gives away %s, of which %.3f is free", p.seed, r.title(), free)
			}
		}
	}
}
