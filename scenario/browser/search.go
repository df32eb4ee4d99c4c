package browser

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/browser/internal/index"
)

const (
	maxResults = 10
	// An excerpt runs from a little before what was sought to somewhat further after it.
	excerptBefore, excerptAfter = 70, 150
)

func (s *Site) search(query string) (string, error) {
	var out strings.Builder
	if page, ok := s.addresses.resolve(query); ok {
		out.WriteString("1 page matches.\n")
		s.writeResult(&out, 1, page, nil, nil)
		return out.String(), nil
	}
	words := s.parseQuery(query)
	if len(words) == 0 {
		return "", scenario.Refuse("the query has nothing to search for: give words in Latin letters, a name or a document number")
	}
	if len(words) > maxWords {
		fmt.Fprintf(&out, "Only the first %d words were searched for.\n", maxWords)
		words = words[:maxWords]
	}
	terms := make([][]string, len(words))
	for i, w := range words {
		terms[i] = w.indexed
	}
	results := s.index.Search(terms, maxResults)
	out.WriteString(summary(results) + "\n")
	for i, page := range results.Pages {
		s.writeResult(&out, i+1, page, words, results.Rarity)
	}
	return out.String(), nil
}

func summary(r index.Results) string {
	switch {
	case r.Some == 0:
		return "No page matches. Check the spelling, or try other words."
	case r.All == 0:
		return fmt.Sprintf("No page matches every word. Partial matches: %d, the best first.", r.Some)
	}
	count := fmt.Sprintf("%d pages match.", r.All)
	if r.All == 1 {
		count = "1 page matches."
	}
	switch {
	case r.All > len(r.Pages):
		return fmt.Sprintf("%s These are the best %d; add words to narrow the search.", count, len(r.Pages))
	case r.All < len(r.Pages):
		return fmt.Sprintf("%s Results from %d on match only some of the words.", count, r.All+1)
	}
	return count
}

func (s *Site) writeResult(out *strings.Builder, position, page int, words []word, rarity []uint32) {
	content, text := s.read(page)
	fmt.Fprintf(out, "\n%d. %s\n   %s\n   %s, %s\n   %s\n", position, content.Title, s.url(page),
		sections[s.kind(page)].label, content.Date.Format(time.DateOnly), snippet(text, words, rarity))
}

// snippet excerpts the line below the title that has the most of the query, around its rarest
// word. Failing that it gives the first line of the body.
func snippet(text string, words []word, rarity []uint32) string {
	_, text, _ = strings.Cut(text, "\n")
	best, bestScore, bestAt := "", uint32(0), 0
	inBody := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		inBody = inBody || line == ""
		if best == "" && inBody && !isFurniture(line) {
			best = line
		}
		var seen uint16
		var score, rarest uint32
		at := 0
		index.Scan(line, func(token index.Token) {
			for i, w := range words {
				if seen&(1<<i) != 0 || !slices.ContainsFunc(w.shown, func(term string) bool { return term == string(token.Term) }) {
					continue
				}
				seen, score = seen|1<<i, score+rarity[i]
				if rarity[i] > rarest {
					rarest, at = rarity[i], token.Start
				}
			}
		})
		if score > bestScore {
			best, bestScore, bestAt = line, score, at
		}
	}
	return excerpt(best, bestAt, bestAt)
}

// isFurniture reports whether a line is a heading, a speaker's name or a fence.
func isFurniture(line string) bool {
	return slices.ContainsFunc([]string{"## ", "--- ", "[", "```"}, func(mark string) bool { return strings.HasPrefix(line, mark) })
}

// excerpt returns text[from:to] with a little of the line around it, on one line.
func excerpt(text string, from, to int) string {
	lineStart, lineEnd := strings.LastIndexByte(text[:from], '\n')+1, len(text)
	if n := strings.IndexByte(text[to:], '\n'); n >= 0 {
		lineEnd = to + n
	}
	start := max(lineStart, from-excerptBefore)
	end := min(lineEnd, to+excerptAfter+excerptBefore-(from-start))
	var lead, trail string
	if start > lineStart {
		lead = "… "
		start += strings.IndexByte(text[start:from], ' ') + 1
		for start < from && !utf8.RuneStart(text[start]) {
			start++
		}
	}
	if end < lineEnd {
		trail = " …"
		if space := strings.LastIndexByte(text[to:end], ' '); space > 0 {
			end = to + space
		}
		for end > to && !utf8.RuneStart(text[end]) {
			end--
		}
	}
	return lead + strings.Join(strings.Fields(text[start:end]), " ") + trail
}
