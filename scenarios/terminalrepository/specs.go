package terminalrepository

import (
	"fmt"

	"github.com/inquest-eval/inquest/scenario/browser"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/truth"
)

const (
	specCount     = 56
	mostErrata    = 3
	verified      = "Verified"
	rejected      = "Rejected"
	heldForUpdate = "Held for update"
)

// A specification fixes one constant. It names the hop and not the cell.
type specification struct {
	Number, Section string
	Cell            *cell
	Slot            slot
	Value           uint64
	at              moment
	errata          []*erratum
}

// An erratum proposes another value. The latest that is verified in the end is in force.
type erratum struct {
	Number, Reason string
	// Filed is the status on its page. A later review may have changed it to Status.
	Filed, Status string
	Spec          *specification
	Supersedes    *erratum
	Value         uint64
	at            moment
}

// reviewEvery is how often the editors meet.
const reviewEvery = 40 * workday

func (spec *specification) reviewed() moment {
	return (spec.errata[len(spec.errata)-1].at/reviewEvery + 1) * reviewEvery
}

// specifiedConstants follow their specifications and errata. Defect 4 follows only the first.
func (p *plotter) specifiedConstants() {
	family, victim := p.deal(specCount)
	specNumbers := browser.Numbers(p.stream.Fork("specs"), browser.Spec, specCount)
	errataNumbers := browser.Numbers(p.stream.Fork("errata"), browser.Erratum, specCount*mostErrata)
	for i, c := range family {
		spec := &specification{
			Number: specNumbers[i], Section: fmt.Sprintf("%d.%d", p.stream.Between(2, 6), p.stream.Between(1, 4)),
			Cell: c, Slot: c.governed, Value: wide(p.stream), at: during(p.stream, changesFrom, changesTo-10),
		}
		p.specs = append(p.specs, spec)
		blanks := []string{"cell", c.Name, "slot", c.governed.String(), "spec", spec.Number, "section", spec.Section}
		aligned := p.commit(spec.at+workday, phrase(p.stream, "align", blanks...), setConstant(c, c.governed, spec.Value))
		inForce := p.fileErrata(spec, errataNumbers[i*mostErrata:], c == victim)
		switch {
		case c == victim:
			p.defects = append(p.defects, inForce.defect(aligned))
		case inForce == nil:
		case p.stream.Chance(50):
			// The code came late enough to take the erratum in, and does not say so.
			aligned.at, aligned.revisions[0] = spec.reviewed()+workday, setConstant(c, c.governed, inForce.Value)
		default:
			p.commit(spec.reviewed()+workday, phrase(p.stream, "apply erratum", append(blanks, "erratum", inForce.Number)...), setConstant(c, c.governed, inForce.Value))
		}
	}
}

// fileErrata returns the erratum in force, if the specification gets one.
func (p *plotter) fileErrata(spec *specification, numbers []string, contested bool) (inForce *erratum) {
	doubtful := p.stream.One(rejected, heldForUpdate)
	stands, fails, promoted, retracted := [2]string{verified, verified}, [2]string{doubtful, doubtful}, [2]string{heldForUpdate, verified}, [2]string{verified, rejected}
	// In the first three, the pages' own statuses point at the wrong erratum.
	courses := [][][2]string{
		{stands, retracted, fails}, {stands, promoted, fails}, {promoted, fails, retracted},
		{stands, stands, fails}, {retracted}, {stands}, {fails}, {}, {},
	}
	if contested {
		courses = courses[:3]
	}
	var lastVerified *erratum
	at := spec.at + workday
	for i, course := range draw.Pick(p.stream, courses) {
		at = at.later(p.stream)
		e := &erratum{Number: numbers[i], Filed: course[0], Status: course[1], Reason: phrase(p.stream, "erratum reason"), Spec: spec, Value: wide(p.stream), at: at}
		if e.Filed == verified {
			e.Supersedes, lastVerified = lastVerified, e
		}
		if e.Status == verified {
			inForce = e
		}
		spec.errata = append(spec.errata, e)
	}
	return inForce
}

func (e *erratum) defect(origin *change) *defect {
	c := e.Spec.Cell
	return &defect{
		cause: causeSuperseded, cell: c, value: e.Value, repair: setConstant(c, c.governed, e.Value), origins: []*change{origin},
		authority: func() truth.Fact {
			return truth.NewFact("the erratum in force", sourceBrowser, truth.Word(e.Number), truth.Number(e.Value))
		},
	}
}
