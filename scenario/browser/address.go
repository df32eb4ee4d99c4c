package browser

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/inquest-eval/inquest/scenario/draw"
)

const (
	idDigits = 12
	idSpace  = uint64(1) << (4 * idDigits)
)

// An addressBook gives each page an opaque id. The pages are shuffled and each draws its id from
// its own stretch of the id space, so ids are unique and resolve without a search.
type addressBook struct {
	host string
	// pages and ids are in the shuffled order, and positions is the inverse of pages.
	pages, positions []uint32
	ids              []uint64
	stretch          uint64
}

func newAddressBook(stream *draw.Stream, domain string, n int) addressBook {
	b := addressBook{
		host: "wiki." + strings.ToLower(domain), stretch: idSpace / uint64(max(n, 1)),
		pages: make([]uint32, n), positions: make([]uint32, n), ids: make([]uint64, n),
	}
	for page := range b.pages {
		b.pages[page] = uint32(page)
	}
	stream.Shuffle(n, func(i, j int) { b.pages[i], b.pages[j] = b.pages[j], b.pages[i] })
	for position, page := range b.pages {
		b.positions[page] = uint32(position)
		b.ids[position] = uint64(position)*b.stretch + stream.Uint64N(b.stretch)
	}
	return b
}

func (b *addressBook) url(page int, kind Kind) string {
	return fmt.Sprintf("https://%s/%s/%0*x", b.host, sections[kind].path, idDigits, b.ids[b.positions[page]])
}

// resolve finds the page at a URL. It forgives the scheme, case, a query, a fragment, a missing
// host, the wrong section, and punctuation picked up from the sentence around it.
func (b *addressBook) resolve(url string) (page int, ok bool) {
	url = strings.ToLower(url)
	if end := strings.IndexAny(url, "?#"); end >= 0 {
		url = url[:end]
	}
	url = strings.Trim(url, " \t\r\n/<>()[]\"'`.,;:")
	url = strings.TrimPrefix(strings.TrimPrefix(url, "https://"), "http://")
	folder, last, found := strings.Cut(strings.TrimPrefix(url, b.host+"/"), "/")
	if !found {
		folder, last = "", folder
	}
	id, err := strconv.ParseUint(last, 16, 64)
	if err != nil || len(last) != idDigits || strings.Contains(folder, ".") {
		return 0, false
	}
	position := id / b.stretch
	if position >= uint64(len(b.ids)) || b.ids[position] != id {
		return 0, false
	}
	return int(b.pages[position]), true
}
