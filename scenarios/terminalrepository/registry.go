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
	// cached is the row that the SQLite cache holds, and current the authoritative one.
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
	// An orphan's grant has no row of its own.
	revoked, orphan bool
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
	for _, c := range family {
		param := &parameter{cell: c, etag: p.stream.Hex(16)}
		param.add(p.row(c.born.constants[c.governed], during(p.stream, 0, birthsFrom)))
		var last regeneration
		for _, last = range p.someOf(rounds, c == victim) {
			// Two values are often granted between regenerations, and the code sees only the second.
			if c == victim || p.stream.Chance(60) {
				param.add(p.row(wide(p.stream), between(p.stream, last.at-12*workday, last.at-8*workday)))
			}
			param.cached = param.current
			param.add(p.row(wide(p.stream), last.at.earlier(p.stream)))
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
	effective := at.Time().In(p.someone(p.stream).Zone)
	return parameterRow{id: "prm_" + p.stream.Hex(12), value: value, effective: effective, loaded: at.Time(), grant: "gr_" + p.stream.Hex(10)}
}

func (param *parameter) add(row parameterRow) {
	param.rows, param.current = append(param.rows, row), row
}

// soil adds rows that look newer than the authoritative one and are not.
func (p *plotter) soil(param *parameter) {
	for _, kind := range p.stream.Perm(4)[:p.stream.Between(1, 3)] {
		row := p.row(wide(p.stream), during(p.stream, changesTo+1, 99))
		switch kind {
		case 0:
			row.revoked = true
		case 1:
			row.orphan = true
		case 2: // Earlier as an instant, later as text.
			row.effective = param.current.effective.Add(-time.Duration(p.stream.Between(20, 150)) * time.Minute).In(time.FixedZone("", 13*3600))
		case 3: // The first row, imported again.
			first := param.rows[0]
			row.value, row.effective, row.grant = first.value, first.effective, first.grant
		}
		param.rows = append(param.rows, row)
	}
}

func (param *parameter) defect(origin *change) *defect {
	c, row := param.cell, param.current
	return &defect{
		cause: causeStaleInput, cell: c, repair: setConstant(c, c.governed, row.value), origins: []*change{origin},
		authority: func() truth.Fact {
			return truth.NewFact("the authoritative row", sourcePostgres, truth.Word(row.id), truth.Number(row.value))
		},
		answer: func() answer { return wordAnswer(row.id) },
	}
}

// payload writes a row's value in one of the ways that the registry's loaders have.
func (row parameterRow) payload(stream *draw.Stream) string {
	value := stream.One(fmt.Sprintf("%#x", row.value), strconv.FormatUint(row.value, 10), fmt.Sprintf("0x%X", row.value))
	plain := fmt.Sprintf(`{"value": %q}`, value)
	return stream.One(plain, plain, plain, strconv.Quote(plain),
		fmt.Sprintf(`{"param": {"value": %q}, "v": 2}`, value), fmt.Sprintf(`{"val": %q,}`, value), strings.ReplaceAll(plain, `"`, "'"))
}
