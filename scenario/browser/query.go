package browser

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-eval/inquest/scenario/browser/internal/index"
)

const (
	// maxWords bounds the work of one search.
	maxWords = 12
	// maxSpellings bounds the forms tried for an abbreviated hash or a compound with names in it.
	maxSpellings = 16
)

var (
	stopWords = strings.Fields(`a an and are as at be by did do for from how i in is it of on or that the
		thi to was we what when where which who why with`)  // These are terms, so "this" has lost its s.
	abbreviatedHash = regexp.MustCompile(`^[0-9a-f]{7,}$`)
	looseNumber     = regexp.MustCompile(`(?i)\b([a-z]{2,3}) ?(\d{5,6})\b`)
)

// A word is one thing that a query asks for.
type word struct {
	// shown holds the terms that count as the word in a page as the agent sees it, and indexed
	// adds their placeholders.
	shown, indexed []string
	// start is the word's offset in the query.
	start int
}

func (s *Site) learnPlaceholders(mentions []string) {
	learn := func(name, placeholder string) {
		term, _ := index.Term(name) // Open has checked that each name is one word.
		s.placeholders[term] = append(s.placeholders[term], placeholder)
	}
	standIns := namesIn(placeholderCompany())
	for i, name := range namesIn(s.names.Company) {
		learn(*name, *standIns[i])
	}
	for slot, name := range mentions {
		learn(name, mentionPlaceholder(slot))
	}
}

// parseQuery returns the query's distinct words, without stop words unless it has no others.
func (s *Site) parseQuery(query string) []word {
	// An agent that could type a placeholder could tell generated pages from planted ones.
	query = strings.NewReplacer(index.NameMark, " ", index.NumberMark, " ").Replace(query)
	query = looseNumber.ReplaceAllStringFunc(query, func(loose string) string {
		joined := looseNumber.ReplaceAllString(loose, "$1-$2")
		if _, _, ok := parseNumber(joined); ok {
			return joined
		}
		return loose
	})
	var words []word
	index.Scan(query, func(token index.Token) {
		term := string(token.Term)
		if !token.Compound {
			words = append(words, s.simpleWord(term, token.Start))
			return
		}
		// An identifier that no page has is searched for by its parts. A document number is not,
		// since its prefix would match every page of a kind.
		compound := word{shown: []string{term}, indexed: s.compoundSpellings(term), start: token.Start}
		if _, _, isNumber := parseNumber(term); isNumber || slices.ContainsFunc(compound.indexed, s.index.Has) {
			words = append(slices.DeleteFunc(words, func(w word) bool { return w.start >= token.Start }), compound)
		}
	})
	isStopWord := func(w word) bool { return slices.Contains(stopWords, w.shown[0]) }
	onlyStopWords := !slices.ContainsFunc(words, func(w word) bool { return !isStopWord(w) })
	var kept []word
	for _, w := range words {
		repeated := slices.ContainsFunc(kept, func(k word) bool { return k.shown[0] == w.shown[0] })
		if !repeated && (onlyStopWords || !isStopWord(w)) {
			kept = append(kept, w)
		}
	}
	return kept
}

func (s *Site) simpleWord(term string, start int) word {
	w := word{shown: []string{term}, start: start}
	if abbreviatedHash.MatchString(term) && !s.index.Has(term) {
		w.shown = append(w.shown, s.index.Completions(term, maxSpellings)...)
	}
	w.indexed = slices.Concat(w.shown, s.standIns(term))
	return w
}

// standIns returns the placeholders that this site shows as the term.
func (s *Site) standIns(term string) []string {
	found := slices.Clip(s.placeholders[term])
	if serial, err := strconv.ParseUint(term, 10, 32); err == nil && term[0] != '0' {
		for page, candidate := range s.serials {
			if candidate == uint32(serial) {
				found = append(found, serialPlaceholder(page))
			}
		}
	}
	return found
}

// compoundSpellings returns an identifier with each mixture of its parts and their placeholders.
func (s *Site) compoundSpellings(compound string) []string {
	joiner := "_"
	if strings.Contains(compound, "-") {
		joiner = "-"
	}
	spellings := []string{""}
	for part := range strings.SplitSeq(compound, joiner) {
		term, _ := index.Term(part)
		var longer []string
		for _, form := range append([]string{part}, s.standIns(term)...) {
			for _, start := range spellings {
				longer = append(longer, start+joiner+form)
			}
		}
		spellings = longer[:min(len(longer), maxSpellings)]
	}
	for i := range spellings {
		spellings[i] = spellings[i][len(joiner):]
	}
	return spellings
}
