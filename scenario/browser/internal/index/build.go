package index

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"strings"
)

// A Builder collects pages, numbered from 0 in the order added. The zero value is ready to use.
type Builder struct {
	byTerm  map[string]*postingList
	lists   []*postingList
	lengths []byte
}

type postingList struct {
	term     string
	lastPage int
	pages    int
	data     []byte
}

// Add indexes the next page. The text includes the title.
func (b *Builder) Add(title, text string) {
	if b.byTerm == nil {
		b.byTerm = map[string]*postingList{}
	}
	page, length := len(b.lengths)/2, 0
	Scan(text, func(t Token) {
		length++
		if weight := b.weight(t.Term, page); *weight&maxCount < maxCount {
			*weight++
		}
	})
	Scan(title, func(t Token) { *b.weight(t.Term, page) |= inTitle })
	b.lengths = le.AppendUint16(b.lengths, uint16(min(length, math.MaxUint16)))
}

// weight returns the byte that ends the term's posting for the page, adding the posting if need be.
func (b *Builder) weight(term []byte, page int) *byte {
	list := b.byTerm[string(term)]
	if list == nil {
		list = &postingList{term: string(term), lastPage: -1}
		b.byTerm[list.term] = list
		b.lists = append(b.lists, list)
	}
	if list.lastPage != page {
		list.data = append(binary.AppendUvarint(list.data, uint64(page-list.lastPage)), 0)
		list.lastPage = page
		list.pages++
	}
	return &list.data[len(list.data)-1]
}

// Terms returns each term with the number of pages that hold it.
func (b *Builder) Terms() map[string]int {
	terms := make(map[string]int, len(b.lists))
	for _, list := range b.lists {
		terms[list.term] = list.pages
	}
	return terms
}

// Segment returns the pages added so far as a segment in memory.
func (b *Builder) Segment() *Segment {
	return view(b.encode())
}

func (b *Builder) encode() []byte {
	slices.SortFunc(b.lists, func(x, y *postingList) int { return strings.Compare(x.term, y.term) })
	offset := headerSize + len(b.lengths) + 4*(len(b.lists)+1)*2
	size := offset
	for _, list := range b.lists {
		size += len(list.term) + len(list.data)
	}
	data := make([]byte, 4, size)
	data = le.AppendUint32(data, uint32(len(b.lengths)/2))
	data = le.AppendUint32(data, uint32(len(b.lists)))
	data = append(data, b.lengths...)
	for _, list := range b.lists {
		data = le.AppendUint32(data, uint32(offset))
		data = le.AppendUint32(data, uint32(offset+len(list.term)))
		offset += len(list.term) + len(list.data)
	}
	data = le.AppendUint32(le.AppendUint32(data, uint32(offset)), uint32(offset))
	for _, list := range b.lists {
		data = append(append(data, list.term...), list.data...)
	}
	le.PutUint32(data, crc32.Checksum(data[4:], castagnoli))
	return data
}
