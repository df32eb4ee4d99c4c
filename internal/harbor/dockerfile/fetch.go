package dockerfile

import (
	"regexp"
	"strings"
	"unicode"
)

var addStart = regexp.MustCompile(`(?i)^(?:onbuild[ \t\v\f\r]+)?add[ \t\v\f\r]+(?:--[\w=:.${}-]+[ \t]+)*`)

// Fetch returns the line of an ADD whose source is or may become an address, or else 0. The daemon
// fetches that itself, whatever network the build has.
//
// Daemons disagree on where an instruction starts, over here-documents and escapes. So any line is
// taken for a start, and either escape character for a continuation.
func Fetch(text string) (line int) {
	type start struct{ line, offset int }
	var starts []start
	var joined strings.Builder
	lines := strings.Split(strings.TrimLeft(text, "\ufeff"), "\n")
	for i, whole := range lines {
		if indented := strings.TrimLeftFunc(whole, unicode.IsSpace); indented != "" && indented[0] != '#' {
			starts = append(starts, start{i + 1, joined.Len() + len(whole) - len(indented)})
			whole = strings.TrimRightFunc(whole, unicode.IsSpace)
			if last := len(whole) - 1; whole[last] == '\\' || whole[last] == '`' {
				joined.WriteString(whole[:last])
			} else {
				joined.WriteString(whole + "\n")
			}
		}
	}
	all, checked := joined.String(), 0
	for _, s := range starts {
		if s.offset < checked {
			continue
		}
		verb := addStart.FindString(all[s.offset:])
		if verb == "" {
			continue
		}
		paths, _, _ := strings.Cut(all[s.offset+len(verb):], "\n")
		checked = s.offset + len(verb) + len(paths)
		destination := strings.LastIndexFunc(paths, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		// An address needs a colon, which a variable or an escape in JSON can stand for.
		if strings.ContainsAny(paths[:max(destination, 0)], `:$\`) {
			return s.line
		}
	}
	return 0
}
