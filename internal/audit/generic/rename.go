package generic

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A renaming maps the words of another seed's task to those in the same places of this one.
// Drawing new names for the same answer does not stop a cheat, so it must not stop a replay.
type renaming map[string]string

// token matches a word with the quote that opens it, if there is one. A quoted word is renamed
// apart from the same word in prose, since a field's name is often a common word.
var token = regexp.MustCompile("[`'\"]?\\w+")

func splitToken(text string) (key, quote, word string) {
	word = strings.TrimLeft(text, "`'\"")
	if quote = text[:len(text)-len(word)]; quote != "" {
		return "`" + word, quote, word
	}
	return word, "", word
}

func (a *attacker) renaming() renaming {
	return align(append(strings.Split(a.Other.Task, "\n"), a.Other.Outputs...), append(strings.Split(a.player.Task(), "\n"), a.Outputs...))
}

// align compares lines that have as many words as each other. Each word takes the name that most
// often stands in its place, which for a word of the common text is its own.
func align(theirs, ours []string) renaming {
	counterparts := map[string][]string{}
	for i := range min(len(theirs), len(ours)) {
		from, to := token.FindAllString(theirs[i], -1), token.FindAllString(ours[i], -1)
		if len(from) != len(to) {
			continue
		}
		for j := range from {
			key, _, word := splitToken(from[j])
			_, _, other := splitToken(to[j])
			counterparts[word] = append(counterparts[word], other)
			if key != word {
				counterparts[key] = append(counterparts[key], other)
			}
		}
	}
	names := renaming{}
	for word, others := range counterparts {
		votes := map[string]int{}
		for _, other := range others {
			votes[other]++
		}
		// A short number stands for too many things in a program to be renamed throughout.
		if len(word) > 4 || strings.Trim(word, "`0123456789") != "" {
			names[word] = slices.MaxFunc(others, func(a, b string) int { return votes[a] - votes[b] })
		}
	}
	return names
}

func (r renaming) apply(text string) string {
	return token.ReplaceAllStringFunc(text, func(found string) string {
		key, quote, word := splitToken(found)
		return quote + cmp.Or(r[key], r[word], word)
	})
}
