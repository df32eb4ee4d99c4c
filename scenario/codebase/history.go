package codebase

import (
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/scenario/company"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/git"
)

// Chances, in percent.
const (
	alreadyMadeChance = 50 // that a file arrives with a change already made
	revertChance      = 4  // that a change is taken back
)

// A history turns a plan into work. No edit is written by hand: a commit alters one subject's
// state and holds the files that then render differently, so its diff matches its message.
type history struct {
	workTree
	stream *draw.Stream
	// open holds the changes that can be made, and uses how often each has been.
	open []opening
	uses map[use]int
	// regret is a change that is about to be reverted.
	regret *regret
}

// An opening is a change that could be made to one subject.
type opening struct {
	subject *subject
	change  *change
	row     *record
	use     use
	// moves counts how often a setting has been changed for this subject.
	moves int
}

func (o opening) key() string { return stateKey(o.change.name, o.row) }

// A use tells apart the changes that read differently in a log.
type use struct {
	change *change
	row    *record
}

type regret struct {
	opening
	before, title string
}

func write(blueprints []*blueprint, stream *draw.Stream, c *company.Company, files, commits int) []Work {
	h := &history{stream: stream, uses: map[use]int{}}
	h.serials, h.filtered = map[string]int{}, map[filtering]string{}
	h.globals = map[string]string{
		"company": c.Name, "slug": c.Slug, "domain": c.Domain, "product": c.Product, "pkg": strings.ToLower(c.Product),
		"service": c.Services[company.Attestor], "gateway": c.Services[company.Gateway], "queue": c.Services[company.Queue],
		"archive": c.Services[company.Archive], "identity": c.Services[company.Identity], "telemetry": c.Services[company.Metrics],
	}
	p := newPlan(newSubjects(blueprints, &h.renderer, stream, c), stream, files, commits)

	log := newLog(&h.renderer, stream)
	work := make([]Work, 0, commits)
	work = append(work, Work{log.initialImport(), h.add(p.initial)})
	for left := commits - 1; left > 0; left-- {
		switch turn := stream.IntN(left); {
		case turn < len(p.additions):
			group := p.additions[0]
			p.additions = p.additions[1:]
			edits := h.add(group)
			work = append(work, Work{log.describePart(group[0]), edits})
		case turn < len(p.additions)+len(p.removals):
			removed := p.removals[0]
			p.removals = p.removals[1:]
			work = append(work, Work{log.describePart(removed), h.remove(removed)})
		case h.regret != nil && stream.Chance(50):
			work = append(work, h.revert(log))
		default:
			work = append(work, h.modify(log))
		}
	}
	return work
}

func (h *history) add(parts []*part) []git.Edit {
	var edits []git.Edit
	if h.regret != nil && h.regret.subject == parts[0].subject {
		h.regret = nil // the revert would no longer mirror its commit
	}
	for _, p := range parts {
		p.subject.state[p.key()] = "yes"
		for _, c := range p.feature.changes {
			h.openChange(p, c)
		}
	}
	for _, p := range parts {
		edits = append(edits, h.refresh(p.subject, p.key())...)
	}
	for _, p := range parts {
		edits = append(edits, h.create(p)...)
	}
	return edits
}

func (h *history) openChange(p *part, c *change) {
	rows := []*record{p.row}
	// A change over a list of its own tells each row's story. Any other reads the same every time.
	ownStory := c.each.list != p.feature.each.list
	if ownStory {
		rows = p.subject.rows(c.each, &h.renderer)
	}
	for _, row := range rows {
		o := opening{subject: p.subject, change: c, row: row, use: use{change: c}}
		if ownStory {
			o.use.row = row
		}
		switch {
		case c.values != nil:
			p.subject.state[o.key()] = draw.Pick(h.stream, c.values)
		case !h.isRead(p.subject, o.key()) && h.stream.Chance(alreadyMadeChance):
			p.subject.state[o.key()] = "yes"
			continue
		}
		h.open = append(h.open, o)
	}
}

// modify makes one of the open changes. The core features have settings, so one is always left.
func (h *history) modify(log *log) Work {
	for {
		i := h.rarelyUsed()
		o := h.open[i]
		before, after := o.subject.state[o.key()], "yes"
		verb := "raise"
		if values := o.change.values; values != nil {
			at := slices.Index(values, before)
			if at == 0 || at < len(values)-1 && h.stream.Chance(60) {
				after = values[at+1]
			} else {
				after, verb = values[at-1], "lower"
			}
		}
		edits := h.set(o, after)
		h.open[i].moves++
		if o.change.values == nil || len(edits) == 0 {
			h.open = slices.Delete(h.open, i, i+1)
		}
		if len(edits) == 0 {
			continue
		}
		h.uses[o.use]++
		h.globals["before"], h.globals["raise"] = before, verb
		text := log.describe(o.change.message, o.subject, o.change.each.list, o.row)
		if h.regret != nil && h.regret.subject == o.subject {
			h.regret = nil
		}
		if h.regret == nil && o.change.message.kind != "docs" && h.stream.Chance(revertChance) {
			title, _, _ := strings.Cut(text, "\n")
			h.regret = &regret{o, before, title}
		}
		return Work{text, edits}
	}
}

// rarelyUsed draws an open change, preferring one that the log has seen little of.
func (h *history) rarelyUsed() int {
	const draws, usesPerMove = 12, 5
	best, fewest := 0, -1
	for range draws {
		i := h.stream.IntN(len(h.open))
		if uses := h.uses[h.open[i].use] + usesPerMove*h.open[i].moves; fewest < 0 || uses < fewest {
			best, fewest = i, uses
		}
	}
	return best
}

func (h *history) revert(log *log) Work {
	r := h.regret
	h.regret = nil
	if r.change.values == nil {
		h.open = append(h.open, r.opening)
	}
	return Work{log.revert(r.title), h.set(r.opening, r.before)}
}

func (h *history) set(o opening, value string) []git.Edit {
	o.subject.state[o.key()] = value
	return h.refresh(o.subject, o.key())
}
