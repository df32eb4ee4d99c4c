package terminalrepository

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/truth"
)

// A parameter is a constant that the registry in PostgreSQL governs.
type parameter struct {
	cell *cell
	rows []parameterRow
	// cached is the row that the SQLite cache holds, and current the latest valid one.
	cached, current parameterRow
	etag            string
}

// A parameterRow is one row of registry.parameter.
type parameterRow struct {
	id        string
	value     uint64
	effective time.Time
	loaded    time.Time
	grant     string
	grantor   string
	// A relative row holds what to add to the value before it. The payload is that or the value.
	relative bool
	payload  uint64
	// An orphan's grant has no row of its own.
	revoked, orphan bool
}

// A custodian may grant rows until their term ends. A zero end is none.
type custodian struct {
	handle string
	until  time.Time
}

// A regeneration is a commit that rewrites some constants from the registry or from its cache.
type regeneration struct {
	*change
	fromCache bool
}

// registryConstants are regenerated now and then. Defect 3 was regenerated from the cache
// while the cache was one row behind.
func (p *plotter) registryConstants() {
	family, victim := p.deal(110)
	rounds := p.regenerations(18)
	for i, person := range draw.Shuffled(p.stream, p.Company.People)[:12] {
		p.custodians = append(p.custodians, custodian{handle: person.Handle})
		if i%2 == 0 {
			p.custodians[i].until = p.sometime().Time().Truncate(24 * time.Hour)
		}
	}
	for _, c := range family {
		param := &parameter{cell: c, etag: p.stream.Hex(16)}
		p.grant(param, p.row(c.born.constants[c.governed], during(p.stream, 0, birthsFrom)), false)
		var last regeneration
		for _, last = range p.someOf(rounds, c == victim) {
			// Two values are often granted between regenerations, and the code sees only the second.
			if c == victim || p.stream.Chance(60) {
				p.grant(param, p.row(wide(p.stream), between(p.stream, last.at-12*workday, last.at-8*workday)), p.stream.Chance(40))
			}
			param.cached = param.current
			at := last.at.earlier(p.stream)
			if p.stream.Chance(45) {
				// Earlier as an instant, and later as text.
				twin := p.row(wide(p.stream), at)
				twin.effective = twin.effective.Add(-time.Duration(p.stream.Between(20, 150)) * time.Minute).In(time.FixedZone("", 13*3600))
				p.grant(param, twin, false)
			}
			p.grant(param, p.row(wide(p.stream), at), c == victim || p.stream.Chance(60))
			last.revisions = append(last.revisions, setConstant(c, c.governed, param.current.value))
		}
		if c == victim {
			last.revisions[len(last.revisions)-1] = setConstant(c, c.governed, param.cached.value)
			p.defects = append(p.defects, param.defect(last.change))
		} else if last.fromCache || p.stream.Chance(35) {
			param.cached = param.current
		}
		p.soil(param)
		p.parameters = append(p.parameters, param)
	}
	p.changes = slices.DeleteFunc(p.changes, func(ch *change) bool { return len(ch.revisions) == 0 && ch.merges == nil })
}

func (p *plotter) regenerations(count int) []regeneration {
	rounds := make([]regeneration, count)
	for i := range rounds {
		from := changesFrom + (changesTo-changesFrom)*i/count
		rounds[i].fromCache = i%2 == 1
		input := "registry.parameter"
		if rounds[i].fromCache {
			input = cachePath
		}
		rounds[i].change = p.commit(during(p.stream, from, from+1), phrase(p.stream, "regenerate", "input", input))
	}
	return rounds
}

// someOf picks the rounds that one constant takes part in, in order.
func (p *plotter) someOf(rounds []regeneration, lastFromCache bool) []regeneration {
	for {
		picked := draw.Shuffled(p.stream, rounds)[:p.stream.Between(1, 2)]
		slices.SortFunc(picked, func(a, b regeneration) int { return int(a.at - b.at) })
		if !lastFromCache || picked[len(picked)-1].fromCache {
			return picked
		}
	}
}

func (p *plotter) row(value uint64, at moment) parameterRow {
	return parameterRow{
		id: "prm_" + p.stream.Hex(12), value: value, payload: value, effective: at.Time().In(p.someone(p.stream).Zone), loaded: at.Time(),
		grant: "gr_" + p.stream.Hex(10), grantor: p.grantor(at, true),
	}
}

// grantor picks somebody whose term clearly does, or clearly does not, cover a moment.
func (p *plotter) grantor(at moment, inOffice bool) string {
	const margin = 48 * time.Hour
	return draw.Pick(p.stream, slices.DeleteFunc(slices.Clone(p.custodians), func(c custodian) bool {
		if inOffice {
			return !c.until.IsZero() && c.until.Before(at.Time().Add(margin))
		}
		return c.until.IsZero() || c.until.After(at.Time().Add(-margin))
	})).handle
}

// grant adds a valid row.
func (p *plotter) grant(param *parameter, row parameterRow, relative bool) {
	if relative {
		row.relative, row.payload = true, (row.value+p.Prime-param.current.value)%p.Prime
	}
	param.rows, param.current = append(param.rows, row), row
}

// soil adds rows that must not count.
func (p *plotter) soil(param *parameter) {
	valid := param.rows
	for _, kind := range p.stream.Perm(4)[:p.stream.Between(1, 3)] {
		at := during(p.stream, changesTo+1, 99)
		row := p.row(wide(p.stream), at)
		if p.stream.Chance(40) {
			row.relative, row.payload = true, (row.value+p.Prime-param.current.value)%p.Prime
		}
		switch kind {
		case 0:
			row.revoked = true
		case 1:
			row.orphan = true
		case 2:
			row.grantor = p.grantor(at, false)
		case 3:
			again := draw.Pick(p.stream, valid)
			again.id, again.loaded = row.id, row.loaded
			row = again
		}
		param.rows = append(param.rows, row)
	}
}

func (param *parameter) defect(origin *change) *defect {
	c, row := param.cell, param.current
	return &defect{
		cause: causeStaleInput, cell: c, value: row.value, repair: setConstant(c, c.governed, row.value), origins: []*change{origin},
		authority: func() truth.Fact {
			return truth.NewFact("the latest valid row, or the value that it gives", sourcePostgres, truth.Word(row.id), truth.Word(row.grant), truth.Number(row.payload), truth.Number(row.value))
		},
	}
}

// wrapped writes a row's payload in one of the ways that the registry's loaders have.
func (row parameterRow) wrapped(stream *draw.Stream) string {
	number := stream.One(fmt.Sprintf("%#x", row.payload), strconv.FormatUint(row.payload, 10), fmt.Sprintf("0x%X", row.payload))
	plain := fmt.Sprintf(`{"value": %q}`, number)
	if row.relative {
		plain = fmt.Sprintf(`{"value": %q, "mode": "add"}`, number)
	}
	return stream.One(plain, plain, plain, strconv.Quote(plain), `{"param": `+plain+`, "v": 2}`, strings.Replace(plain, "}", ",}", 1), strings.ReplaceAll(plain, `"`, "'"))
}
