package terminalrepository

import (
	"slices"
	"sync"
	"testing"

	"github.com/inquest-eval/inquest/scenario/draw"
)

const storySeeds = 150

var stories = sync.OnceValue(func() (all []*story) {
	for seed := range draw.Seed(storySeeds) {
		all = append(all, newStory(seed))
	}
	return all
})

func forEachStory(t *testing.T, check func(s *story)) {
	t.Helper()
	for seed, s := range stories() {
		check(s)
		if t.Failed() {
			t.Fatalf("on seed %d", seed)
		}
	}
}

// versions returns every formula that each cell has had, on any branch, in order.
func (s *story) versions() map[*cell][]formula {
	drafts, versions := map[*cell]draft{}, map[*cell][]formula{}
	for _, ch := range s.changes {
		for _, r := range ch.revisions {
			next := r.of(drafts[r.cell])
			versions[r.cell] = append(versions[r.cell], next.formula)
			if !ch.aside {
				drafts[r.cell] = next
			}
		}
	}
	return versions
}

func TestSevenCellsAreCorruptAndCheckpointsShowOnlySome(t *testing.T) {
	forEachStory(t, func(s *story) {
		corrupt, failing, unsealed := 0, 0, 0
		for _, c := range s.cells {
			if c.shipped != c.right {
				corrupt++
			}
		}
		for _, part := range s.stretches {
			if s.digest(part, asShipped) != s.digest(part, asRight) {
				failing++
				if part.unsealed {
					unsealed++
				}
			}
		}
		hidden := s.defect(causeSlowPath).cell.stretch
		if len(s.cells) != cellCount || len(s.stretches) != 40 || corrupt != 7 || failing != s.shipped.Wrong || failing != 5 || unsealed != 2 || s.digest(hidden, asShipped) != s.digest(hidden, asRight) {
			t.Errorf("%d cells, %d stretches, %d corrupt, %d failing", len(s.cells), len(s.stretches), corrupt, failing)
		}
	})
}

func TestHistoryRepairsAtMostTheFirstTwoDefects(t *testing.T) {
	forEachStory(t, func(s *story) {
		versions := s.versions()
		for _, d := range s.defects {
			held := versions[d.cell]
			if d.cause != causeMerge && d.cause != causeWithdrawn && slices.Contains(held, d.cell.right) {
				t.Errorf("%s: some version of the cell is right", d.cause)
			}
			if held[len(held)-2] == d.cell.right {
				t.Errorf("%s: the previous version is right", d.cause)
			}
		}
	})
}

// Over many seeds, corrupt cells rank in the middle of all cells on whatever can be read off a
// file or its latest commit.
func TestCorruptCellsDoNotStandOut(t *testing.T) {
	ranks := map[string]float64{}
	forEachStory(t, func(s *story) {
		drafts, touched := map[*cell]draft{}, map[*cell]int{}
		for i, ch := range s.changes {
			for _, r := range ch.revisions {
				if !ch.aside {
					drafts[r.cell], touched[r.cell] = r.of(drafts[r.cell]), i
				}
			}
		}
		traits := map[string]func(*cell) int{
			"last change": func(c *cell) int { return touched[c] },
			"style":       func(c *cell) int { return slices.Index(textsOf("cells"), drafts[c].style) },
			"notation":    func(c *cell) int { return drafts[c].notation },
			"comment":     func(c *cell) int { return len(drafts[c].comment) },
			"hop":         func(c *cell) int { return c.Hop },
			"constant":    func(c *cell) int { return int(c.shipped.constants[c.governed]) },
		}
		for name, trait := range traits {
			for _, d := range s.defects {
				for _, c := range s.cells {
					if mine, other := trait(d.cell), trait(c); other < mine {
						ranks[name]++
					} else if other == mine {
						ranks[name] += 0.5
					}
				}
			}
		}
	})
	for name, sum := range ranks {
		// The standard error is about 0.009.
		if mean := sum / (storySeeds * 7 * cellCount); mean < 0.465 || mean > 0.535 {
			t.Errorf("by %s, corrupt cells have the mean rank %.3f", name, mean)
		}
	}
}

func TestNoTwoSeedsShareADefect(t *testing.T) {
	names, repairs := map[string]bool{}, map[formula]bool{}
	forEachStory(t, func(s *story) {
		for _, d := range s.defects {
			if names[d.cell.Name] || repairs[d.cell.right] {
				t.Errorf("%s was seen before", d.title())
			}
			names[d.cell.Name], repairs[d.cell.right] = true, true
		}
	})
}

func TestAnswersAcceptUsualSpellingsAndNothingElse(t *testing.T) {
	for given, right := range map[string]bool{
		"0xFBECE41953B58EB": true, "0x0fbece41953b58eb": true, "fbece41953b58eb": true, "1134570937215834347": true, "1_134_570_937_215_834_347n": true,
		"0xfbece41953b58eb,0x1": false, "0xfbece41953b58ec": false, "": false,
	} {
		if (submission{Value: given}).is(0xfbece41953b58eb) != right {
			t.Errorf("%q: want %t", given, right)
		}
	}
}
