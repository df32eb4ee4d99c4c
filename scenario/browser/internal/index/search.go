package index

import (
	"encoding/binary"
	"math/bits"
	"runtime"
	"slices"
	"sync"
)

// Scores are BM25 (k1 = 1.2, b = 0.5) in fixed point, where unit stands for 1.
const (
	unit       = 256
	k1         = unit * 6 / 5
	titleBonus = unit * 2
)

// An Index searches several segments as one. Pages are numbered through the segments in order,
// and all statistics span them, so a page's score does not depend on the segment that holds it.
type Index struct {
	segments []*Segment
	// damping is, per page, the count at which a term earns half of its greatest score.
	damping  []uint16
	tieBreak []uint32
	tallies  sync.Pool
}

// New joins segments. Of two pages with equal scores, the one with the lower tieBreak wins.
func New(tieBreak []uint32, segments ...*Segment) *Index {
	x := &Index{segments: segments, tieBreak: tieBreak, damping: make([]uint16, 0, len(tieBreak))}
	total := uint64(1)
	for _, s := range segments {
		for page := range s.pages {
			total += s.length(page)
		}
	}
	for _, s := range segments {
		for page := range s.pages {
			relative := k1 * s.length(page) * uint64(len(tieBreak)) / total
			x.damping = append(x.damping, uint16(min((k1+relative)/2, 1<<16-1)))
		}
	}
	x.tallies.New = func() any { return &tally{pages: make([]pageTally, len(tieBreak))} }
	return x
}

// Has reports whether any page holds the term.
func (x *Index) Has(term string) bool {
	defer runtime.KeepAlive(x)
	return slices.ContainsFunc(x.segments, func(s *Segment) bool { return s.postings(term) != nil })
}

// Completions returns the first terms, in sorted order, that start with the prefix.
func (x *Index) Completions(prefix string, limit int) []string {
	var terms []string
	for _, s := range x.segments {
		terms = s.completions(terms, prefix, len(terms)+limit)
	}
	slices.Sort(terms)
	terms = slices.Compact(terms)
	return terms[:min(limit, len(terms))]
}

// Results is the answer to a search.
type Results struct {
	// Pages lists the best pages. Those that hold every word come first.
	Pages []int
	// All counts the pages that hold every word, and Some those that hold at least one.
	All, Some int
	// Rarity holds each word's weight, which is greater for rarer words.
	Rarity []uint32
}

type tally struct {
	pages   []pageTally
	touched []uint32
}

type pageTally struct {
	score  uint32
	words  uint16
	weight uint8
}

// Search ranks pages by up to 100 words. A word is a list of terms that count as the same.
func (x *Index) Search(words [][]string, limit int) Results {
	defer runtime.KeepAlive(x)
	t := x.tallies.Get().(*tally)
	defer x.tallies.Put(t)
	var results Results
	for _, terms := range words {
		t.touched = t.touched[:0]
		first := 0
		for _, s := range x.segments {
			for _, term := range terms {
				t.gather(s.postings(term), first)
			}
			first += s.pages
		}
		rarity := log2(2*len(t.pages)+2) - log2(2*len(t.touched)+1) + 1
		results.Rarity = append(results.Rarity, rarity)
		t.score(rarity, x.damping)
	}
	t.rank(&results, len(words), limit, x.tieBreak)
	clear(t.pages)
	return results
}

// score adds the current word to the scores of the pages that hold it.
func (t *tally) score(rarity uint32, damping []uint16) {
	pages := t.pages
	for _, page := range t.touched {
		p := &pages[page]
		count := uint32(p.weight&maxCount) * unit
		p.score += rarity * (count*(k1+unit)/(count+uint32(damping[page])) + uint32(p.weight/inTitle)*titleBonus)
		p.words++
		p.weight = 0
	}
}

func (t *tally) rank(results *Results, words, limit int, tieBreak []uint32) {
	// A standing packs completeness, score and tie-break into one number to compare.
	var standings []uint64
	var toBeat uint64
	all, some := 0, 0
	for page, p := range t.pages {
		if p.words == 0 {
			continue
		}
		some++
		standing := uint64(p.score)<<32 | uint64(^tieBreak[page])
		if int(p.words) == words {
			all++
			standing |= 1 << 63
		}
		if standing < toBeat {
			continue
		}
		at := len(standings)
		for at > 0 && standings[at-1] < standing {
			at--
		}
		if at < limit {
			size := min(limit, len(standings)+1)
			standings = slices.Insert(standings, at, standing)[:size]
			results.Pages = slices.Insert(results.Pages, at, page)[:size]
			if size == limit {
				toBeat = standings[size-1]
			}
		}
	}
	results.All, results.Some = all, some
}

// gather adds a posting list to the weights of the current word.
func (t *tally) gather(postings []byte, first int) {
	page, pages, touched := first-1, t.pages, t.touched
	for i := 0; i < len(postings); i++ {
		gap, size := uint64(postings[i]), 1
		if gap >= 0x80 {
			gap, size = binary.Uvarint(postings[i:])
		}
		page, i = page+int(gap), i+size
		p, weight := &pages[page], postings[i]
		if p.weight == 0 {
			touched, p.weight = append(touched, uint32(page)), weight
		} else {
			p.weight = (p.weight|weight)&inTitle | min(p.weight&maxCount+weight&maxCount, maxCount)
		}
	}
	t.touched = touched
}

// log2 returns the logarithm in fixed point, interpolated linearly between powers of two.
func log2(n int) uint32 {
	whole := bits.Len(uint(n)) - 1
	return uint32(whole*unit) + uint32(uint64(n)*unit>>whole) - unit
}
