package session

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"
)

const (
	// maxOutputBytes bounds what a standard tool shows, not counting its closing remark.
	maxOutputBytes = 24_000
	// maxResultBytes bounds any result.
	maxResultBytes = 32_000
	// gapBytes is room for the line that says how much was left out.
	gapBytes = 64
)

// excerpt returns at most limit bytes of valid UTF-8: the whole of a text if it fits, or else
// its start and its end. The text comes as a head, a count of omitted bytes, and a tail.
func excerpt(head, tail []byte, omitted int64, limit int) string {
	total := int64(len(head)+len(tail)) + omitted
	if omitted == 0 {
		head = slices.Concat(head, tail)
		if whole := validUTF8(head); len(whole) <= limit {
			return whole
		}
		tail = head
	}
	half := (limit - gapBytes) / 2
	head, tail = startOf(head, half), endOf(tail, half)
	return fmt.Sprintf("%s\n[... %d bytes left out ...]\n%s", validUTF8(head), total-int64(len(head)+len(tail)), validUTF8(tail))
}

// startOf returns the longest start of a text that fits in limit bytes once it is valid.
func startOf(text []byte, limit int) []byte {
	end := 0
	for end < len(text) {
		r, size := utf8.DecodeRune(text[end:])
		if limit -= utf8.RuneLen(r); limit < 0 {
			break
		}
		end += size
	}
	return text[:end]
}

// endOf is startOf from the other side.
func endOf(text []byte, limit int) []byte {
	start := len(text)
	for start > 0 {
		r, size := utf8.DecodeLastRune(text[:start])
		if limit -= utf8.RuneLen(r); limit < 0 {
			break
		}
		start -= size
	}
	return text[start:]
}

// validUTF8 gives each invalid byte a replacement character of its own.
func validUTF8(text []byte) string {
	if utf8.Valid(text) {
		return string(text)
	}
	return string(bytes.Runes(text))
}

// withRemark adds a bracketed last line from the tool itself.
func withRemark(text, format string, args ...any) string {
	if text != "" && text[len(text)-1] != '\n' {
		text += "\n"
	}
	return text + "[" + fmt.Sprintf(format, args...) + "]"
}
