package codebase

import (
	"fmt"
	"slices"

	"github.com/inquest-eval/inquest/scenario/company"
	"github.com/inquest-eval/inquest/scenario/draw"
)

// A subject is one record of the vocabulary as it lives in one repository.
type subject struct {
	blueprint *blueprint
	record    *record
	seed      uint64
	// values holds what never changes, and state the features present and the changes made.
	values, state map[string]string
	// candidates are all the parts that it could have, each after those that it needs.
	candidates []*part
	files      []*file
}

// A part is one feature of one subject.
type part struct {
	subject *subject
	feature *feature
	row     *record
	needs   []*part
	chosen  bool
	// dependents counts the parts of the initial import that need this one.
	dependents int
}

func (p *part) key() string { return stateKey(p.feature.name, p.row) }

// A plan says when each part arrives and which ones leave.
type plan struct {
	initial   []*part
	additions [][]*part
	removals  []*part
}

// Shares of the commits, in percent. The rest change files that are already there.
const (
	additionShare = 40
	removalShare  = 4
)

// maxLaunchFiles bounds a commit that adds a whole subject.
const maxLaunchFiles = 28

func newSubjects(blueprints []*blueprint, r *renderer, stream *draw.Stream, c *company.Company) []*subject {
	var subjects []*subject
	for _, b := range blueprints {
		for _, rec := range b.records {
			owner := draw.Pick(stream, c.People)
			s := &subject{
				blueprint: b, record: rec, seed: stream.Uint64(),
				values: map[string]string{"owner": owner.Handle, "ownerName": owner.Name(), "ownerEmail": owner.Email},
				state:  map[string]string{},
			}
			for _, f := range b.features {
				s.propose(f, r)
			}
			subjects = append(subjects, s)
		}
	}
	return draw.Shuffled(stream, subjects)
}

// rows returns the rows that a feature or change repeats over, or one nil if it does not repeat.
func (s *subject) rows(q query, r *renderer) []*record {
	if q.list == "" {
		return []*record{nil}
	}
	r.focus(s, "", nil)
	return r.appendRows(nil, q, false)
}

func (s *subject) propose(f *feature, r *renderer) {
	for _, row := range s.rows(f.each, r) {
		if r.focus(s, f.each.list, row); !r.holds(f.tests) {
			continue
		}
		p := &part{subject: s, feature: f, row: row}
		for _, other := range s.candidates {
			if slices.Contains(f.needs, other.feature.name) && (other.row == nil || other.row == row) {
				p.needs = append(p.needs, other)
			}
		}
		if len(p.needs) == len(f.needs) {
			s.candidates = append(s.candidates, p)
		}
	}
}

func (p *part) ready() bool {
	return !p.chosen && !slices.ContainsFunc(p.needs, func(need *part) bool { return !need.chosen })
}

func (p *part) choose() {
	p.chosen = true
	for _, need := range p.needs {
		need.dependents++
	}
}

// chooseParts picks lasting parts that hold exactly the given number of files.
func chooseParts(subjects []*subject, stream *draw.Stream, files int) {
	// A small repository takes less of each subject, so that it has more of them.
	thinning := min(100, 45+files/20)
	for _, wanted := range []func(*feature) bool{
		func(f *feature) bool { return f.core },
		func(f *feature) bool { return f.early && thinning == 100 },
		func(f *feature) bool { return stream.Chance(f.percent) && (f.needs == nil || stream.Chance(thinning)) },
		func(*feature) bool { return true },
	} {
		for _, s := range subjects {
			for _, p := range s.candidates {
				if size := len(p.feature.files); size <= files && !p.feature.legacy && p.ready() && wanted(p.feature) {
					p.choose()
					files -= size
				}
			}
		}
	}
	if files > 0 {
		panic(fmt.Sprintf("codebase: the templates are %d files short", files))
	}
}

func newPlan(subjects []*subject, stream *draw.Stream, files, commits int) plan {
	chooseParts(subjects, stream, files)
	var p plan
	var parts, legacy []*part
	for _, s := range subjects {
		for _, candidate := range s.candidates {
			if candidate.chosen {
				parts = append(parts, candidate)
			} else if candidate.feature.legacy {
				legacy = append(legacy, candidate)
			}
		}
	}

	// Going back in time from the finished repository, take away what nothing needs any more.
	// Features take turns, so that the rare ones get into the log as well as the common ones.
	spare, turns := files/2, map[*feature]int{}
	for round := 1; round <= commits && spare > 0 && len(p.additions) < (commits-1)*additionShare/100; round++ {
		for _, candidate := range draw.Shuffled(stream, parts) {
			if len(p.additions) == (commits-1)*additionShare/100 || spare <= 0 {
				break
			}
			if candidate.chosen && !candidate.feature.core && turns[candidate.feature] < round*candidate.feature.turnsPerRound() {
				if group := candidate.withdraw(min(spare, maxLaunchFiles)); group != nil {
					turns[candidate.feature]++
					spare -= fileCount(group)
					p.additions = append(p.additions, group)
				}
			}
		}
	}
	slices.Reverse(p.additions)

	for _, candidate := range draw.Shuffled(stream, legacy) {
		if len(p.removals) < (commits-1)*removalShare/100 && candidate.ready() {
			candidate.choose()
			p.removals = append(p.removals, candidate)
		}
	}
	for _, s := range subjects {
		p.initial = append(p.initial, s.chosen()...)
	}
	return p
}

// turnsPerRound favors the features that start a subject, which make the most telling commits.
func (f *feature) turnsPerRound() int {
	if f.needs == nil {
		return 2
	}
	return 1
}

func (s *subject) chosen() []*part {
	return slices.DeleteFunc(slices.Clone(s.candidates), func(p *part) bool { return !p.chosen })
}

// withdraw takes a part out of the initial import, or its whole subject if the part is the first
// of a small one. It returns what it took, which is nothing if the part is still needed.
func (p *part) withdraw(maxFiles int) []*part {
	group := []*part{p}
	if p.dependents > 0 {
		if group = p.subject.chosen(); group[0] != p || fileCount(group) > maxFiles {
			return nil
		}
	}
	for _, member := range group {
		member.chosen = false
		for _, need := range member.needs {
			need.dependents--
		}
	}
	return group
}

func fileCount(parts []*part) int {
	count := 0
	for _, p := range parts {
		count += len(p.feature.files)
	}
	return count
}
