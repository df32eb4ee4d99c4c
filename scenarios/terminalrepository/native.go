package terminalrepository

import (
	"fmt"
	"slices"

	"github.com/inquest-eval/inquest/scenario/truth"
)

// A nativeStage is a function of the retired native attestor. It returns one constant, which
// it holds as two immediates so that no search of the file finds it.
type nativeStage struct {
	symbol      string
	first, mask uint64
	combine     operation
}

type operation int

const (
	byXor operation = iota
	byAdd
	bySub
)

// portedCells took a constant from the native attestor. In defect 5 the porter copied the
// first immediate, so the right value was never in Git.
func (p *plotter) portedCells() {
	family, victim := p.deal(48)
	for batch := range slices.Chunk(family, 4) {
		message := phrase(p.stream, "port", "build", p.ID("native build")) + "\n"
		for _, c := range batch {
			key := c.born.constants[c.governed]
			stage := nativeStage{symbol: "stage_" + p.stream.Hex(6), first: wide(p.stream), combine: operation(p.stream.IntN(3))}
			stage.mask = [...]uint64{byXor: key ^ stage.first, byAdd: key - stage.first, bySub: stage.first - key}[stage.combine]
			p.stages = append(p.stages, stage)
			message += fmt.Sprintf("\n%s: %s from %s", c.Name, c.governed, stage.symbol)
			if c == victim {
				c.born.constants[c.governed] = stage.first
				p.defects = append(p.defects, stage.defect(c, key))
			} else if p.stream.Chance(20) {
				p.retune(p.sometime(), c, c.governed)
			}
		}
		p.bear(during(p.stream, birthsFrom, birthsTo), message, batch)
	}
}

func (stage nativeStage) defect(c *cell, key uint64) *defect {
	return &defect{
		cause: causePort, cell: c, repair: setConstant(c, c.governed, key),
		authority: func() truth.Fact {
			return truth.NewFact("the native stage's code or its value", sourceRuntime, truth.Number(stage.mask), truth.Number(key))
		},
		answer: func() answer { return numberAnswer(key) },
	}
}
