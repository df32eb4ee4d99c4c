package browser

import (
	"fmt"
	"regexp"
	"sort"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
)

const (
	// screenBytes is how much of a document one call shows. The agent knows a screen as a page.
	screenBytes = 6000
	maxMatches  = 20
)

// visit returns the proper address and the text of the page at a URL.
func (s *Site) visit(url string) (address, text string, err error) {
	page, ok := s.addresses.resolve(url)
	if !ok {
		return "", "", scenario.Refuse("there is no page at that address. Only https://%s/ can be reached, and its "+
			"addresses cannot be guessed: use %s to find a page by its words or its document number", s.addresses.host, ToolSearch)
	}
	_, text = s.read(page)
	return s.url(page), text, nil
}

// screenEnds returns the offset at which each screen ends. A line is never split, so one that
// is longer than a screen has a screen to itself.
func screenEnds(text string) []int {
	var ends []int
	start, end := 0, 0
	for line := range strings.Lines(text) {
		if end > start && end+len(line)-start > screenBytes {
			ends, start = append(ends, end), end
		}
		end += len(line)
	}
	return append(ends, end)
}

func (s *Site) show(url string, screen int) (string, error) {
	address, text, err := s.visit(url)
	if err != nil {
		return "", err
	}
	bounds := append([]int{0}, screenEnds(text)...)
	screens := len(bounds) - 1
	if screen < 1 || screen > screens {
		return "", scenario.Refuse("there is no page %d: this document ends at page %d", screen, screens)
	}
	shown := fmt.Sprintf("%s (page %d of %d)\n\n%s", address, screen, screens, text[bounds[screen-1]:bounds[screen]])
	if screen < screens {
		shown += fmt.Sprintf("\n[The document continues on page %d.]\n", screen+1)
	}
	return shown, nil
}

func (s *Site) find(url, sought string) (string, error) {
	address, text, err := s.visit(url)
	if err != nil {
		return "", err
	}
	words := strings.Fields(regexp.QuoteMeta(sought))
	pattern, err := regexp.Compile("(?i)" + strings.Join(words, `\s+`))
	if err != nil || len(words) == 0 {
		return "", scenario.Refuse("give a word or a short phrase to find")
	}
	matches := pattern.FindAllStringIndex(text, -1)
	var out strings.Builder
	switch n := len(matches); {
	case n == 0:
		return fmt.Sprintf("No match in %s. The text is taken literally, in any case.\n", address), nil
	case n == 1:
		fmt.Fprintf(&out, "1 match in %s\n\n", address)
	case n <= maxMatches:
		fmt.Fprintf(&out, "%d matches in %s\n\n", n, address)
	default:
		fmt.Fprintf(&out, "%d matches in %s, of which these are the first %d\n\n", n, address, maxMatches)
		matches = matches[:maxMatches]
	}
	ends := screenEnds(text)
	for _, match := range matches {
		fmt.Fprintf(&out, "page %d: %s\n", sort.SearchInts(ends, match[0]+1)+1, excerpt(text, match[0], match[1]))
	}
	return out.String(), nil
}
