package codebase

import (
	"slices"
	"strings"
	"unicode"
)

// filters turn the vocabulary's lower-case phrases and comma-separated sets into code and prose.
var filters = map[string]func(string) string{
	"plural": plural,
	"a":      withArticle,
	"s":      possessive,
	"cap":    capitalized,
	"uncap":  func(s string) string { return strings.ToLower(s[:1]) + s[1:] },
	"upper":  strings.ToUpper,
	"lower":  strings.ToLower,
	"snake":  func(s string) string { return strings.Join(words(s), "_") },
	"kebab":  func(s string) string { return strings.Join(words(s), "-") },
	"const":  func(s string) string { return strings.ToUpper(strings.Join(words(s), "_")) },
	"pascal": pascal,
	"camel":  func(s string) string { p := pascal(s); return strings.ToLower(p[:1]) + p[1:] },
	"head":   func(s string) string { return s[strings.LastIndexByte(s, ' ')+1:] },

	"abbreviated": abbreviated,
	"lastword":    lastWord,
	"split":       splitCamel,
	"place":       func(s string) string { return strings.TrimPrefix(s, "the ") },
	"gist":        strings.NewReplacer("The ", "", "An ", "", " is ", " ", " was ", " ", " has ", " ", " the ", " ").Replace,
	"theirs":      strings.NewReplacer("theirs", "ours").Replace,
	"self":        strings.NewReplacer("msg.", "self.", "message.", "self.", "doc.", "self.").Replace,
	"comma":       strings.NewReplacer(".", ",").Replace,
	"dotted":      func(day string) string { return day[8:] + "." + day[5:7] + "." + day[:4] },
	"single":      func(s string) string { return strings.ReplaceAll(s, `"`, "'") },
	"escaped":     func(s string) string { return strings.ReplaceAll(s, `"`, `\"`) },

	"list":     joined("", ", "),
	"sorted":   func(s string) string { return strings.Join(slices.Sorted(strings.SplitSeq(s, ",")), ",") },
	"first":    func(s string) string { first, _, _ := strings.Cut(s, ","); return first },
	"last":     func(s string) string { return s[strings.LastIndexByte(s, ',')+1:] },
	"unique":   unique,
	"union":    joined("'", " | "),
	"quoted":   joined("'", ", "),
	"strings":  joined(`"`, ", "),
	"backtick": joined("`", ", "),
}

func words(phrase string) []string {
	return strings.FieldsFunc(strings.ToLower(phrase), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
}

func capitalized(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

func pascal(phrase string) string {
	var b strings.Builder
	for _, word := range words(phrase) {
		b.WriteString(capitalized(word))
	}
	return b.String()
}

// lastWord returns the last word of a name in Pascal case.
func lastWord(name string) string {
	return strings.ToLower(name[max(0, strings.LastIndexFunc(name, unicode.IsUpper)):])
}

func splitCamel(name string) string {
	if i := strings.IndexFunc(name, unicode.IsUpper); i > 0 {
		return name[:i] + " " + name[i:i+1] + splitCamel(name[i+1:])
	}
	return name
}

// abbreviated spells a phrase the way an old ERP system names its columns.
func abbreviated(phrase string) string {
	return strings.ToUpper(strings.ReplaceAll(abbreviations.Replace(phrase), " ", "_"))
}

var abbreviations = strings.NewReplacer(
	"number", "no", "date", "dt", "amount", "amt", "quantity", "qty", "reference", "ref", "currency", "ccy",
	"invoice ", "inv ", "order", "ord", "supplier", "vendor", "article", "matnr", "price", "prc", "payment", "pmt",
	"consignment", "cnsgt", "balance", "bal", "cumulative", "cum", "location", "loc", "sequence", "seq",
	"despatch", "desp", "destination", "dest", "hours", "hrs", "period", "per",
)

func plural(phrase string) string {
	if head, tail, ok := strings.Cut(phrase, " of "); ok {
		return plural(head) + " of " + tail
	}
	if head, tail, ok := strings.Cut(phrase, " for "); ok {
		return plural(head) + " for " + tail
	}
	switch {
	case hasAnySuffix(phrase, "s", "x", "ch", "sh"):
		return phrase + "es"
	case strings.HasSuffix(phrase, "y") && !hasAnySuffix(phrase, "ay", "ey", "oy"):
		return phrase[:len(phrase)-1] + "ies"
	}
	return phrase + "s"
}

func possessive(name string) string {
	if strings.HasSuffix(name, "s") {
		return name + "'"
	}
	return name + "'s"
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// withArticle goes by sound: "a usage record", "an SLA credit", "a SEPA mandate".
func withArticle(phrase string) string {
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(phrase, prefix) })
	}
	vowel := strings.ContainsAny(phrase[:1], "aeiouAEIO") && !startsWith("usa", "use", "uni", "one")
	if vowel || startsWith("SLA", "SSO", "SFTP", "SSCC", "HTTP", "LEI", "MRN", "NHS", "RF", "XML", "hour") {
		return "an " + phrase
	}
	return "a " + phrase
}

func unique(set string) string {
	var items []string
	for item := range strings.SplitSeq(set, ",") {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return strings.Join(items, ",")
}

func joined(quote, between string) func(string) string {
	return func(set string) string {
		return quote + strings.ReplaceAll(set, ",", quote+between+quote) + quote
	}
}
