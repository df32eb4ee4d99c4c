package ledger

import (
	"strings"
	"unicode"
)

const (
	minQuoteBytes = 8
	maxQuoteRunes = 600
	contextLines  = 3
	// contextBytes keeps one very long line from putting a whole result within reach.
	contextBytes = 1000
)

func withoutSpace(text string) string {
	return strings.Join(strings.Fields(text), "")
}

// locate finds a quote that has no white space in a result, whatever white space that has, and
// returns its first occurrence with the lines around it.
func locate(quote, output string) (excerpt string, found bool) {
	at := strings.Index(withoutSpace(output), quote)
	if at < 0 {
		return "", false
	}
	start, end := offsetOf(output, at), offsetOf(output, at+len(quote)-1)+1
	before := strings.Split(output[max(0, start-contextBytes):start], "\n")
	after := strings.Split(output[end:min(len(output), end+contextBytes)], "\n")
	before, after = before[max(0, len(before)-contextLines-1):], after[:min(len(after), contextLines+1)]
	return strings.Join(before, "\n") + output[start:end] + strings.Join(after, "\n"), true
}

// offsetOf maps an offset in withoutSpace(text) back to the text.
func offsetOf(text string, dense int) int {
	for offset, r := range text {
		if unicode.IsSpace(r) {
			continue
		}
		size := len(string(r))
		if dense < size {
			return offset + dense
		}
		dense -= size
	}
	return len(text) - 1
}
