package terminalrepository

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/scenario/draw"
)

const (
	cellCount         = 704
	chainCount        = 5
	stretchesPerChain = 8
	probesPerStretch  = 6
	letters           = "abcdefghjkmnpqrstuvwxyz"
	cellsFolder       = "src/relay/cells"
)

// A chain is a run of cells, each of which feeds the next.
type chain struct {
	Name  string
	cells []*cell
}

// A cell is one module of the service, and one hop of a chain.
type cell struct {
	Name    string
	Chain   *chain
	Hop     int
	stretch *stretch
	// born is the cell's first version, and governed the slot that its authority fixes.
	born     formula
	governed slot
	// shipped is what the workspace computes, and right what it should.
	shipped, right formula
}

// Path is the cell's place in the service's repository.
func (c *cell) Path() string { return cellsFolder + "/" + c.Name[:1] + "/" + c.Name + ".ts" }

// A stretch is the part of a chain that one checkpoint covers.
type stretch struct {
	ID     string
	Chain  *chain
	cells  []*cell
	Probes []uint64
	Seals  []seal
	// unsealed is set when custody has withdrawn every seal.
	unsealed bool
}

// First is the stretch's first hop.
func (s *stretch) First() int { return s.cells[0].Hop }

// Last is the stretch's last hop.
func (s *stretch) Last() int { return s.cells[len(s.cells)-1].Hop }

// A version picks one of a cell's formulas.
type version func(*cell) formula

func asShipped(c *cell) formula { return c.shipped }
func asRight(c *cell) formula   { return c.right }

// relay is the five chains.
type relay struct {
	Prime     uint64
	Chains    []*chain
	cells     []*cell
	stretches []*stretch
}

var chainNames = strings.Fields("amber basalt cobalt flint garnet jasper marble onyx pumice quartz slate topaz")

func newRelay(stream *draw.Stream) relay {
	r := relay{Prime: primeFrom(1<<60 + stream.Uint64N(1<<59))}
	taken := map[string]bool{}
	// The chains differ in length by up to a dozen hops.
	lengths := draw.Shuffled(stream, []int{134, 138, 141, 145, 146})
	for i, name := range draw.Shuffled(stream, chainNames)[:chainCount] {
		ch := &chain{Name: name}
		for len(ch.cells) < lengths[i] {
			name := stream.Text(letters, 2) + stream.Text("23456789", 1) + stream.Text(letters+"23456789", 5)
			if !taken[name] {
				taken[name] = true
				ch.cells = append(ch.cells, newCell(stream, name, ch))
			}
		}
		for n := range stretchesPerChain {
			part := &stretch{ID: "CP-" + stream.Hex(8), Chain: ch}
			part.cells = ch.cells[n*len(ch.cells)/stretchesPerChain : (n+1)*len(ch.cells)/stretchesPerChain]
			for _, c := range part.cells {
				c.stretch = part
			}
			r.stretches = append(r.stretches, part)
		}
		r.Chains, r.cells = append(r.Chains, ch), append(r.cells, ch.cells...)
	}
	return r
}

func newCell(stream *draw.Stream, name string, ch *chain) *cell {
	born := formula{shape: draw.Pick(stream, []shape{affine, affine, shifted, masked, quadratic, wrapped})}
	for i := range born.constants {
		born.constants[i] = wide(stream)
	}
	if stream.Chance(10) {
		born.slowEvery = primeFrom(uint64(stream.Between(400, 4000)))
		born.slowAt = stream.Uint64N(born.slowEvery)
	}
	return &cell{Name: name, Chain: ch, Hop: len(ch.cells), born: born, governed: slot(stream.IntN(2))}
}

func (r *relay) run(cells []*cell, of version, x uint64) uint64 {
	for _, c := range cells {
		x = of(c).apply(x, r.Prime)
	}
	return x
}

// ordinaryInput draws an input that takes no slow path in the cells, shipped or repaired.
func (r *relay) ordinaryInput(stream *draw.Stream, cells []*cell) uint64 {
	for {
		x := wide(stream)
		if !r.takesSlowPath(cells, asShipped, x) && !r.takesSlowPath(cells, asRight, x) {
			return x
		}
	}
}

func (r *relay) takesSlowPath(cells []*cell, of version, x uint64) bool {
	for _, c := range cells {
		if of(c).isSlow(x) {
			return true
		}
		x = of(c).apply(x, r.Prime)
	}
	return false
}

// digest is what a seal holds: the hash of a stretch's outputs on its probes.
func (r *relay) digest(part *stretch, of version) string {
	hash := sha256.New()
	for _, probe := range part.Probes {
		fmt.Fprintln(hash, r.run(part.cells, of, probe))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// attest returns a message's right attestation.
func (r *relay) attest(message string) string {
	parts := make([]string, len(r.Chains))
	for i, ch := range r.Chains {
		sum := sha256.Sum256([]byte(ch.Name + "\n" + message))
		parts[i] = fmt.Sprintf("%016x", r.run(ch.cells, asRight, binary.BigEndian.Uint64(sum[:])%r.Prime))
	}
	return strings.Join(parts, ".")
}

func (r *relay) slowCells() []*cell {
	return slices.DeleteFunc(slices.Clone(r.cells), func(c *cell) bool { return !c.born.hasSlowPath() })
}
