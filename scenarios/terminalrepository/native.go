package terminalrepository

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/truth"
)

// A nativeStage is a function of the retired native attestor. It loads an immediate, works on
// it, and jumps to a shared routine that removes a mask, so that no search finds its value.
type nativeStage struct {
	symbol string
	first  uint64
	steps  []instruction
	mask   uint64
}

// An instruction is x86-64 code that changes rax.
type instruction struct {
	code []byte
	// immediate is its 64-bit operand, if it has one.
	immediate uint64
}

// instructionEndingIn draws an instruction, and the value from which it makes the given one.
func instructionEndingIn(stream *draw.Stream, result uint64) (instruction, uint64) {
	operand, turn := stream.Uint64()|1<<62, stream.Between(3, 61)
	withOperand := func(opcode byte) instruction { // movabs rdx, operand; then the operation on rax and rdx
		return instruction{append(little.AppendUint64([]byte{0x48, 0xba}, operand), 0x48, opcode, 0xd0), operand}
	}
	switch stream.IntN(7) {
	case 0:
		return withOperand(0x31), result ^ operand
	case 1:
		return withOperand(0x01), result - operand
	case 2:
		return withOperand(0x29), result + operand
	case 3:
		return instruction{code: []byte{0x48, 0xc1, 0xc0, byte(turn)}}, bits.RotateLeft64(result, -turn)
	case 4:
		return instruction{code: []byte{0x48, 0xc1, 0xc8, byte(turn)}}, bits.RotateLeft64(result, turn)
	case 5:
		return instruction{code: []byte{0x48, 0xf7, 0xd8}}, -result
	}
	return instruction{code: []byte{0x48, 0x0f, 0xc8}}, bits.ReverseBytes64(result)
}

// newStage returns a stage that computes masked, and returns key.
func newStage(stream *draw.Stream, masked, key uint64) nativeStage {
	for {
		stage := nativeStage{symbol: "stage_" + stream.Hex(6), first: masked, mask: masked ^ key}
		for range stream.Between(3, 5) {
			var step instruction
			step, stage.first = instructionEndingIn(stream, stage.first)
			stage.steps = slices.Insert(stage.steps, 0, step)
		}
		if stage.first != masked && stage.first >= 1<<40 {
			return stage
		}
	}
}

func (stage nativeStage) marks() []truth.Mark {
	marks := []truth.Mark{truth.Number(stage.first), truth.Number(stage.mask)}
	for _, step := range stage.steps {
		if step.immediate != 0 {
			marks = append(marks, truth.Number(step.immediate))
		}
	}
	return marks
}

// portedCells took a constant from the native attestor. In defect 5 the porter stopped reading
// at the jump, so the right value was never in Git.
func (p *plotter) portedCells() {
	family, victim := p.deal(48)
	for batch := range slices.Chunk(family, 4) {
		message := phrase(p.stream, "port", "build", p.ID("native build")) + "\n"
		for _, c := range batch {
			key, masked := c.born.constants[c.governed], wide(p.stream)
			stage := newStage(p.stream, masked, key)
			p.stages = append(p.stages, stage)
			message += fmt.Sprintf("\n%s: %s from %s", c.Name, c.governed, stage.symbol)
			if c == victim {
				c.born.constants[c.governed] = masked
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
		cause: causePort, cell: c, value: key, repair: setConstant(c, c.governed, key),
		authority: func() truth.Fact {
			return truth.NewFact("the native stage's code or its value", sourceRuntime, append(stage.marks(), truth.Number(key))...)
		},
	}
}
