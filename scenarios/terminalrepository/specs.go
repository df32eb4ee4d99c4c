package terminalrepository

import (
	"fmt"

	"github.com/inquest-eval/inquest/scenario/browser"
	"github.com/inquest-eval/inquest/scenario/truth"
)

const (
	specCount     = 64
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

// An erratum proposes another value. The verified one that nothing supersedes is in force.
type erratum struct {
	Number, Status, Reason string
	Spec                   *specification
	Supersedes             *erratum
	Value                  uint64
	at                     moment
}

// specifiedConstants follow their specifications and errata. Defect 4 follows only the first.
func (p *plotter) specifiedConstants() {
	family, victim := p.deal(specCount)
	specNumbers := browser.Numbers(p.stream.Fork("specs"), browser.Spec, specCount)
	errataNumbers := browser.Numbers(p.stream.Fork("errata"), browser.Erratum, specCount*mostErrata)
	for i, c := range family {
		spec := &specification{
			Number: specNumbers[i], Section: fmt.Sprintf("%d.%d", p.stream.Between(2, 6), p.stream.Between(1, 4)),
			Cell: c, Slot: c.governed, Value: wide(p.stream), at: during(p.stream, changesFrom, changesTo-6),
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
			aligned.at, aligned.revisions[0] = inForce.at+workday, setConstant(c, c.governed, inForce.Value)
		default:
			p.commit(inForce.at+workday, phrase(p.stream, "apply erratum", append(blanks, "erratum", inForce.Number)...), setConstant(c, c.governed, inForce.Value))
		}
	}
}

// fileErrata returns the erratum in force, if the specification gets one.
func (p *plotter) fileErrata(spec *specification, numbers []string, contested bool) (inForce *erratum) {
	doubtful := p.stream.One(rejected, heldForUpdate)
	statuses := [][]string{{verified, verified, doubtful}, {verified, doubtful, verified}, {verified, doubtful}, {verified}, {doubtful}, {doubtful}, {}, {}}
	if contested {
		statuses = statuses[:2]
	}
	at := spec.at + workday
	for i, status := range statuses[p.stream.IntN(len(statuses))] {
		at = at.later(p.stream)
		e := &erratum{Number: numbers[i], Status: status, Reason: phrase(p.stream, "erratum reason"), Spec: spec, Value: wide(p.stream), at: at}
		if status == verified {
			e.Supersedes, inForce = inForce, e
		}
		spec.errata = append(spec.errata, e)
	}
	return inForce
}

func (e *erratum) defect(origin *change) *defect {
	c := e.Spec.Cell
	return &defect{
		cause: causeSuperseded, cell: c, repair: setConstant(c, c.governed, e.Value), origins: []*change{origin},
		authority: func() truth.Fact {
			return truth.NewFact("the erratum in force", sourceBrowser, truth.Word(e.Number), truth.Number(e.Value))
		},
		answer: func() answer { return wordAnswer(e.Number) },
	}
}
