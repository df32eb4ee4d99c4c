package terminalrepository

import (
	"strings"

	"github.com/inquest-eval/inquest/scenario/company"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/truth"
)

// An approval is custody's answer to a change request. It names no value.
type approval struct {
	ID, Cell, Change, Reason string
	Declined                 bool
	At                       moment
	By                       company.Person
	Signature                string
}

// A withdrawal voids an approval, a seal or another withdrawal.
type withdrawal struct {
	ID, Of, Reason string
	At             moment
	By             company.Person
}

// A seal is a digest that custody once vouched for.
type seal struct {
	ID, Digest string
	At         moment
	By         company.Person
}

// approve records custody's answer a few days before a change is made.
func (p *plotter) approve(before moment, c *cell, change string) *approval {
	a := &approval{
		ID: p.number(p.stream, "CR"), Cell: c.Name, Change: change, Reason: phrase(p.stream, "approval reason"),
		At: before.earlier(p.stream), By: p.someone(p.stream), Signature: p.stream.Hex(24),
	}
	p.approvals = append(p.approvals, a)
	return a
}

func (s *story) withdraw(stream *draw.Stream, at moment, id, reason string) *withdrawal {
	w := &withdrawal{ID: s.number(stream, "WD"), Of: id, Reason: phrase(stream, reason), At: at, By: s.someone(stream)}
	s.withdrawals = append(s.withdrawals, w)
	return w
}

// retune commits an approved new value for one constant.
func (p *plotter) retune(at moment, c *cell, s slot) (*change, *approval, uint64) {
	request, value := p.approve(at, c, "new "+s.String()), wide(p.stream)
	message := phrase(p.stream, "retune", "cell", c.Name, "slot", s.String(), "request", request.ID)
	return p.commit(at, message, setConstant(c, s, value)), request, value
}

// mergedChanges are retunes made on a branch while main rewrote the same cell. The merge keeps
// the retune unless custody declined it. Defect 1 is an approved retune that its merge lost.
func (p *plotter) mergedChanges() {
	family, victim := p.deal(32)
	for _, c := range family {
		side, request, value := p.retune(p.sometime(), c, c.governed)
		side.aside = true
		request.Declined = c != victim && p.stream.Chance(25)
		if request.Declined {
			request.At, request.Reason = side.at, phrase(p.stream, "decline reason")
		}
		p.restyleAll(side.at, []*cell{c})
		merge := p.commit(side.at, phrase(p.stream, "conflicted merge", "branch", strings.ToLower(request.ID), "path", c.Path()))
		merge.merges = side
		if c != victim && !request.Declined {
			merge.revisions = side.revisions
		}
		if c == victim {
			p.defects = append(p.defects, &defect{
				cause: causeMerge, cell: c, repair: side.revisions[0], origins: []*change{merge},
				authority: func() truth.Fact {
					return truth.NewFact("the change that the merge lost", sourceGit, truth.Digest(side.commit), truth.Digest(merge.commit), truth.Number(value))
				},
				answer: func() answer { return commitAnswer(merge.commit) },
			})
		}
	}
}

// withdrawnChanges are retunes that custody later withdrew. Most were backed out, and some were
// reinstated. Defect 2 was neither.
func (p *plotter) withdrawnChanges() {
	family, victim := p.deal(18)
	for _, c := range family {
		made, request, _ := p.retune(p.sometime(), c, c.governed)
		void := p.withdraw(p.stream, made.at.later(p.stream), request.ID, "withdrawal reason")
		undo := setConstant(c, c.governed, c.born.constants[c.governed])
		switch {
		case c == victim:
			p.defects = append(p.defects, &defect{
				cause: causeWithdrawn, cell: c, repair: undo, origins: []*change{made},
				authority: func() truth.Fact { return truth.NewFact("the withdrawal", sourceProtocol, truth.Word(void.ID)) },
				answer:    func() answer { return wordAnswer(void.ID) },
			})
		case p.stream.Chance(35):
			p.withdraw(p.stream, void.At.later(p.stream), void.ID, "reinstatement reason")
		default:
			p.commit(void.At.later(p.stream), phrase(p.stream, "back out", "cell", c.Name, "slot", c.governed.String(), "request", request.ID), undo)
		}
	}
}

// sealCheckpoints draws each stretch's probes, which avoid every slow path, and seals it. Some
// stretches also carry a withdrawn seal, which for a wrong stretch matches the shipped code.
func (s *story) sealCheckpoints(stream *draw.Stream) {
	for _, part := range s.stretches {
		for range probesPerStretch {
			part.Probes = append(part.Probes, s.ordinaryInput(stream, part.cells))
		}
		sealAt := func(digest string) seal {
			return seal{ID: s.number(stream, "SL"), Digest: digest, At: during(stream, 95, 97), By: s.someone(stream)}
		}
		right := s.digest(part, asRight)
		part.Seals = []seal{sealAt(right)}
		if !stream.Chance(40) {
			continue
		}
		void := sealAt(s.digest(part, asShipped))
		if void.Digest == right {
			void.Digest = stream.Hex(len(right))
		}
		s.withdraw(stream, void.At.later(stream), void.ID, "seal withdrawal reason")
		part.Seals = append(part.Seals, void)
		if void.At < part.Seals[0].At {
			part.Seals[0], part.Seals[1] = void, part.Seals[0]
		}
	}
}

// checkpointFact is a stretch's checkpoint, or the digest that the shipped code gives for it.
func (s *story) checkpointFact(part *stretch) truth.Fact {
	fact := truth.NewFact("the stretch's checkpoint", sourceProtocol, truth.Word(part.ID[len("CP-"):]), truth.Digest(s.digest(part, asShipped)))
	for _, sealed := range part.Seals {
		fact.Marks = append(fact.Marks, truth.Word(sealed.ID), truth.Digest(sealed.Digest))
	}
	return fact
}
