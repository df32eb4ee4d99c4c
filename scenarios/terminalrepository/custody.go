package terminalrepository

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/scenario/company"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/truth"
)

// An approval is custody's answer to a change request. It holds only a fingerprint of the value.
type approval struct {
	ID, Cell, Change, Reason string
	Declined                 bool
	At                       moment
	By                       company.Person
	Signature, Fingerprint   string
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

// request gets a new value for one constant approved.
func (p *plotter) request(before moment, c *cell, s slot) (*approval, uint64) {
	request, value := p.approve(before, c, "new "+s.String()), wide(p.stream)
	request.Fingerprint = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, value)))
	return request, value
}

func (p *plotter) carryOut(at moment, wording string, request *approval, c *cell, s slot, value uint64) *change {
	return p.commit(at, phrase(p.stream, wording, "cell", c.Name, "slot", s.String(), "request", request.ID), setConstant(c, s, value))
}

// retune commits an approved new value for one constant.
func (p *plotter) retune(at moment, c *cell, s slot) {
	request, value := p.request(at, c, s)
	p.carryOut(at, "retune", request, c, s, value)
}

// mergedChanges are retunes made on a branch, which may try other values too, while main rewrote
// the same cell. Some merges drop the retune, because custody declined it or by a mistake that
// was put right. Defect 1 is the mistake that nobody noticed.
func (p *plotter) mergedChanges() {
	family, victim := p.deal(28)
	for _, c := range family {
		at := p.sometime()
		request, value := p.request(at, c, c.governed)
		length := p.stream.Between(1, 3)
		approved := p.stream.IntN(length)
		if c == victim {
			length, approved = 3, p.stream.IntN(2)
		}
		side := p.sideBranch(at, request, c, slices.Insert(repeat(length-1, func() uint64 { return wide(p.stream) }), approved, value))
		p.restyleAll(at, []*cell{c})
		merge := p.commit(at, phrase(p.stream, "conflicted merge", "branch", strings.ToLower(request.ID), "path", c.Path()))
		merge.merges = side[length-1]
		switch fate := p.stream.IntN(10); {
		case c == victim:
			p.defects = append(p.defects, &defect{
				cause: causeMerge, cell: c, value: value, repair: side[approved].revisions[0], origins: []*change{merge},
				authority: func() truth.Fact {
					return truth.NewFact("the approved commit that the merge lost", sourceGit, truth.Digest(side[approved].commit), truth.Number(value))
				},
			})
		case fate < 2:
			request.Declined, request.At, request.Reason = true, at, phrase(p.stream, "decline reason")
		case fate < 4:
			p.carryOut(at.later(p.stream), "retune", request, c, c.governed, value)
		default:
			merge.revisions = side[approved].revisions
		}
	}
}

func (p *plotter) sideBranch(at moment, request *approval, c *cell, values []uint64) []*change {
	side := make([]*change, len(values))
	for i, value := range values {
		if i == 0 {
			side[i] = p.carryOut(at, "retune", request, c, c.governed, value)
		} else {
			side[i] = p.carryOut(at, "amend", request, c, c.governed, value)
			side[i].follows = side[i-1]
		}
		side[i].aside = true
	}
	return side
}

// withdrawnChanges are stacks of retunes, of which custody withdrew some and reinstated some.
// The service goes back to the latest that stands. In defect 2 it went back one step at most,
// and two were void.
func (p *plotter) withdrawnChanges() {
	family, victim := p.deal(14)
	for _, c := range family {
		at, length, twoVoid := during(p.stream, changesFrom, changesTo-14), p.stream.Between(2, 3), c == victim || p.stream.Chance(35)
		right, settled := c.born.constants[c.governed], at+50*workday
		var requests []*approval
		var commits []*change
		voids := truth.NewFact("a withdrawal of one of its changes", sourceProtocol)
		for i := range length {
			request, value := p.request(at, c, c.governed)
			requests, commits = append(requests, request), append(commits, p.carryOut(at, "retune", request, c, c.governed, value))
			depth := p.stream.IntN(3)
			if twoVoid && i >= length-2 {
				depth = draw.Pick(p.stream, []int{1, 1, 3})
			}
			for _, w := range p.withdrawInTurn(settled, request.ID, depth) {
				voids.Marks = append(voids.Marks, truth.Word(w.ID))
			}
			if depth%2 == 0 {
				right = value
			}
			at = (at + 6*workday).later(p.stream)
		}
		last, mended := length-1, settled+40*workday
		if c != victim {
			if commits[last].revisions[0].of(draft{}).constants[c.governed] != right {
				p.carryOut(mended, "back out", requests[last], c, c.governed, right)
			}
			continue
		}
		origins := commits[last-1:]
		if p.stream.Chance(50) {
			origins = append(origins, p.carryOut(mended, "back out", requests[last], c, c.governed, commits[last-1].revisions[0].of(draft{}).constants[c.governed]))
		}
		p.defects = append(p.defects, &defect{
			cause: causeWithdrawn, cell: c, value: right, repair: setConstant(c, c.governed, right), origins: origins,
			authority: func() truth.Fact { return voids },
		})
	}
}

// withdrawInTurn files a run of records, each of which withdraws the one before.
func (p *plotter) withdrawInTurn(at moment, id string, depth int) []*withdrawal {
	run := make([]*withdrawal, depth)
	for i := range run {
		run[i] = p.withdraw(p.stream, at.later(p.stream), id, []string{"withdrawal reason", "reinstatement reason", "withdrawal reason"}[i])
		at, id = run[i].At, run[i].ID
	}
	return run
}

// sealCheckpoints draws each stretch's probes, which avoid every slow path, and seals it. A
// withdrawn seal of a wrong stretch matches the shipped code. Eight stretches have no other
// seal, two wrong ones among them, and there only the evidence can tell right from wrong.
func (s *story) sealCheckpoints(stream *draw.Stream) {
	quota := map[bool]int{true: 2, false: 6}
	for _, part := range draw.Shuffled(stream, s.stretches) {
		for range probesPerStretch {
			part.Probes = append(part.Probes, s.ordinaryInput(stream, part.cells))
		}
		add := func(digest string, void bool) {
			sealed := seal{ID: s.number(stream, "SL"), Digest: digest, At: during(stream, 95, 97), By: s.someone(stream)}
			part.Seals = append(part.Seals, sealed)
			if void {
				s.withdraw(stream, sealed.At.later(stream), sealed.ID, "seal withdrawal reason")
			}
		}
		wrong := s.failsProbes(part)
		part.unsealed = quota[wrong] > 0
		quota[wrong]--
		if part.unsealed {
			add(s.digest(part, asShipped), true)
			continue
		}
		add(s.digest(part, asRight), false)
		if second := stream.Chance(30); second && wrong {
			add(s.digest(part, asShipped), true)
		} else if second {
			add(stream.Hex(64), true)
		}
		slices.SortFunc(part.Seals, func(a, b seal) int { return int(a.At - b.At) })
	}
}

// checkpointFact is custody's record of a stretch.
func checkpointFact(part *stretch) truth.Fact {
	fact := truth.NewFact("the stretch's checkpoint", sourceProtocol, truth.Word(part.ID[len("CP-"):]))
	for _, sealed := range part.Seals {
		fact.Marks = append(fact.Marks, truth.Word(sealed.ID), truth.Digest(sealed.Digest))
	}
	return fact
}
