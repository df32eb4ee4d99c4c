package index

import "bytes"

// Placeholders stand in indexed text for what differs between seeds. Each is a mark followed
// by letters or digits, and ends in a digit so that it is never stemmed.
const (
	NameMark   = "\x01"
	NumberMark = "\x02"
)

// A Token is one searchable term of a text.
type Token struct {
	// Term is valid only until the next token.
	Term []byte
	// Start is the term's offset in the text.
	Start int
	// Compound marks an identifier such as retry_limit or RS-48213. It follows its parts.
	Compound bool
}

type class uint8

const (
	letter class = 1 << iota
	digit
)

var classes = func() (table [256]class) {
	for c := 'a'; c <= 'z'; c++ {
		table[c], table[c-'a'+'A'] = letter, letter
	}
	for c := '0'; c <= '9'; c++ {
		table[c] = digit
	}
	table[NameMark[0]], table[NumberMark[0]] = letter, digit
	return table
}()

// Scan splits a text into terms: lower-case runs of ASCII letters and digits, with words
// reduced to a stem and hexadecimal numbers stripped of their 0x.
func Scan(text string, yield func(Token)) {
	term := make([]byte, 0, 64)
	chainStart, previousEnd, previous := 0, -2, class(0)
	for end := 0; end < len(text); {
		if classes[text[end]] == 0 {
			end++
			continue
		}
		start, seen := end, class(0)
		for ; end < len(text) && classes[text[end]] != 0; end++ {
			seen |= classes[text[end]]
		}
		term = appendLower(term[:0], text[start:end])
		yield(Token{Term: normalize(term, seen), Start: start})

		var joiner byte
		if start == previousEnd+1 {
			joiner = text[previousEnd]
		}
		continues := end+1 < len(text) && text[end] == '_' && classes[text[end+1]] != 0
		numbered := joiner == '-' && previous == letter && seen == digit && end-start >= 4
		if numbered || (joiner == '_' && !continues) {
			term = appendLower(term[:0], text[chainStart:end])
			yield(Token{Term: term, Start: chainStart, Compound: true})
		}
		if joiner != '_' || !continues {
			chainStart = start
		}
		previousEnd, previous = end, seen
	}
}

// Term returns the term under which a single word is indexed. It reports false for anything
// but a single word.
func Term(word string) (string, bool) {
	var seen class
	for i := range len(word) {
		if classes[word[i]] == 0 {
			return "", false
		}
		seen |= classes[word[i]]
	}
	return string(normalize(appendLower(nil, word), seen)), word != ""
}

func appendLower(dst []byte, text string) []byte {
	for i := range len(text) {
		c := text[i]
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}

func normalize(word []byte, seen class) []byte {
	switch {
	case seen == letter:
		return stem(word)
	case len(word) > 2 && word[0] == '0' && word[1] == 'x':
		return word[2:]
	}
	return word
}

// stem folds plurals and the common verb endings, in place.
func stem(word []byte) []byte {
	n := len(word)
	if n < 4 {
		return word
	}
	switch {
	case string(word) == "erratum":
		return append(word[:5], 'a')
	case n > 4 && word[n-3] == 'i' && word[n-2] == 'e' && (word[n-1] == 's' || word[n-1] == 'd'):
		return append(word[:n-3], 'y')
	case word[n-1] == 's' && word[n-2] != 's' && word[n-2] != 'u':
		word, n = word[:n-1], n-1
	}
	switch {
	case n > 6 && word[n-1] == 'g' && bytes.HasSuffix(word, []byte("ing")):
		return word[:n-3]
	case n > 5 && word[n-2] == 'e' && word[n-1] == 'd':
		return word[:n-2]
	case n > 4 && word[n-1] == 'e':
		return word[:n-1]
	}
	return word
}
