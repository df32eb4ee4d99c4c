package browser

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/inquest-eval/inquest/scenario/draw"
)

// Numbers returns n distinct document numbers, such as RS-48213 for a [Spec]. A site draws its
// generated pages' numbers in the same way, avoiding every number that the planted pages use.
// Numbers panics if the kind is unknown or n is over 45,000.
func Numbers(stream *draw.Stream, kind Kind, n int) []string {
	s := sections[kind]
	if s.prefix == "" || n > 45_000 {
		panic(fmt.Sprintf("browser: cannot number %d pages of kind %q", n, kind))
	}
	pool := newNumberPool(s)
	numbers := make([]string, n)
	for i := range numbers {
		numbers[i] = s.number(pool.draw(stream))
	}
	return numbers
}

func (s section) number(serial uint32) string {
	return s.prefix + "-" + strconv.Itoa(int(serial))
}

// parseNumber reads a document number in either case.
func parseNumber(text string) (kind Kind, serial int, ok bool) {
	prefix, digits, found := strings.Cut(text, "-")
	if !found {
		return "", 0, false
	}
	for kind, s := range sections {
		if strings.EqualFold(prefix, s.prefix) {
			serial, err := strconv.Atoi(digits)
			return kind, serial, err == nil && serial >= s.lowest && serial < 10*s.lowest
		}
	}
	return "", 0, false
}

// A numberPool deals a section's serial numbers, each at most once.
type numberPool struct {
	lowest int
	taken  []byte
}

func newNumberPool(s section) *numberPool {
	return &numberPool{lowest: s.lowest, taken: make([]byte, 10*s.lowest/8)}
}

// take reports whether the serial was free.
func (p *numberPool) take(serial int) bool {
	cell, bit := &p.taken[serial/8], byte(1)<<(serial%8)
	wasFree := *cell&bit == 0
	*cell |= bit
	return wasFree
}

func (p *numberPool) draw(stream *draw.Stream) uint32 {
	for {
		if serial := stream.Between(p.lowest, 10*p.lowest-1); p.take(serial) {
			return uint32(serial)
		}
	}
}

// drawSerials numbers the generated pages, leaving alone the numbers among the planted terms.
func (s *Site) drawSerials(stream *draw.Stream, plantedTerms map[string]int) {
	pools := map[Kind]*numberPool{}
	for kind, section := range sections {
		pools[kind] = newNumberPool(section)
	}
	for term := range plantedTerms {
		if kind, serial, ok := parseNumber(term); ok {
			pools[kind].take(serial)
		}
	}
	s.serials = make([]uint32, s.corpus.Len())
	for page := range s.serials {
		s.serials[page] = pools[s.kind(page)].draw(stream)
	}
}
