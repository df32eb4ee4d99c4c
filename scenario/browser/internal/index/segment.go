// Package index is a full-text index that ranks with integer arithmetic alone, so that a query
// has the same results on every machine.
package index

import (
	"bytes"
	"embed"
	"encoding/binary"
	"hash/crc32"
	"runtime"
	"sort"
)

// Source holds the code that decides a segment's bytes, for naming cached ones.
//
//go:embed build.go segment.go token.go
var Source embed.FS

// A segment is one little-endian byte string:
//
//	checksum, pages, terms   uint32 each; the checksum covers all that follows it
//	lengths                  a uint16 per page: its number of tokens
//	table                    per term in sorted order, and once more for the end: the uint32
//	                         offsets of the term and of its postings
//	terms and postings       a posting is a uvarint gap to the previous page, then a weight
const headerSize = 12

// A weight holds how often a page has a term, and whether its title does.
const (
	maxCount = 0x7f
	inTitle  = 0x80
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// A Segment is an immutable index of some pages.
type Segment struct {
	// A mapped segment is unmapped once it is unreachable, so whoever reads these slices must
	// keep the segment alive meanwhile.
	data, lengths, table []byte
	pages, terms         int
}

func intact(data []byte) bool {
	return len(data) >= headerSize && le.Uint32(data) == crc32.Checksum(data[4:], castagnoli)
}

func view(data []byte) *Segment {
	s := &Segment{data: data, pages: int(le.Uint32(data[4:])), terms: int(le.Uint32(data[8:]))}
	s.lengths, s.table = data[headerSize:], data[headerSize+2*s.pages:]
	return s
}

func (s *Segment) length(page int) uint64 {
	return uint64(le.Uint16(s.lengths[2*page:]))
}

func (s *Segment) entry(i int) (term, postings []byte) {
	row := s.table[8*i:]
	start, middle, end := le.Uint32(row), le.Uint32(row[4:]), le.Uint32(row[8:])
	return s.data[start:middle], s.data[middle:end]
}

// seek returns the position of the first term that is not less than the given one.
func (s *Segment) seek(term string) int {
	return sort.Search(s.terms, func(i int) bool {
		candidate, _ := s.entry(i)
		return string(candidate) >= term
	})
}

func (s *Segment) postings(term string) []byte {
	if i := s.seek(term); i < s.terms {
		if found, postings := s.entry(i); string(found) == term {
			return postings
		}
	}
	return nil
}

// completions appends terms that start with the prefix, until there are limit in all.
func (s *Segment) completions(terms []string, prefix string, limit int) []string {
	defer runtime.KeepAlive(s)
	for i := s.seek(prefix); i < s.terms && len(terms) < limit; i++ {
		term, _ := s.entry(i)
		if !bytes.HasPrefix(term, []byte(prefix)) {
			break
		}
		terms = append(terms, string(term))
	}
	return terms
}
