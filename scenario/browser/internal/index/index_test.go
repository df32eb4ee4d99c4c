package index

import (
	"slices"
	"strings"
	"testing"
)

func TestScan(t *testing.T) {
	for text, want := range map[string]string{
		"Retries, retried; RETRY":  "retry retry retry",
		"supersedes superseded":    "supersed supersed",
		"erratum errata status":    "errata errata status",
		"see RS-48213.":            "see rs 48213 rs-48213",
		"max_retry_delay=0xFF a_b": "max retry delay max_retry_delay ff a b a_b",
		"x-a_b_ 2024-05-06 re-run": "x a b a_b 2024 05 06 re run",
		"“naïve”":                  "na ve",
	} {
		var got []string
		Scan(text, func(token Token) { got = append(got, string(token.Term)) })
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

var pages = []string{
	"other: cat cat cat cat cat cat",
	"other: cat dog and much else that makes this page rather long",
	"cat: one two three",
	"other: cat two three",
	"other: cat two three",
	"other: kitten two three",
}

func indexOf(split int, tieBreak ...uint32) *Index {
	var first, second Builder
	for i, page := range pages {
		builder := &first
		if i >= split {
			builder = &second
		}
		title, _, _ := strings.Cut(page, ":")
		builder.Add(title, page)
	}
	return New(tieBreak, first.Segment(), second.Segment())
}

func TestRanking(t *testing.T) {
	for name, test := range map[string]struct {
		words     [][]string
		want      []int
		all, some int
	}{
		"title, then count, then tie-break": {[][]string{{"cat"}}, []int{2, 0, 4, 3}, 5, 5},
		"every word first":                  {[][]string{{"cat"}, {"much"}}, []int{1, 2, 0, 4}, 1, 5},
		"spellings count as one word":       {[][]string{{"cat", "kitten"}}, []int{2, 0, 5, 4}, 6, 6},
		"nothing":                           {[][]string{{"bird"}}, nil, 0, 0},
	} {
		// Where the segments divide must make no difference.
		for split := range len(pages) + 1 {
			got := indexOf(split, 5, 4, 3, 2, 1, 0).Search(test.words, 4)
			if !slices.Equal(got.Pages, test.want) || got.All != test.all || got.Some != test.some {
				t.Errorf("%s, split at %d: %+v", name, split, got)
			}
		}
	}
}

func TestLongGapsAndHighCounts(t *testing.T) {
	var builder Builder
	tieBreak := make([]uint32, 20_000)
	for page := range tieBreak {
		text := "filler"
		if page == 3 || page == 19_999 {
			text = strings.Repeat("rare ", 300)
		}
		tieBreak[page] = uint32(page)
		builder.Add("", text)
	}
	if got := New(tieBreak, builder.Segment()).Search([][]string{{"rar", "rare"}}, 10); !slices.Equal(got.Pages, []int{3, 19_999}) {
		t.Errorf("got %v", got.Pages)
	}
}
