package codebase

import (
	"fmt"
	"strings"

	"github.com/inquest-eval/inquest/scenario/draw"
)

// A message is a commit message before an author's habits are applied to it.
type message struct {
	// source is the declaration's text, and kind its conventional-commit type.
	source, kind string
	title, body  template
}

// parseMessage reads "kind: title ¶ body", where the body is optional.
func parseMessage(text string) message {
	kind, rest, _ := strings.Cut(text, ": ")
	title, body, _ := strings.Cut(rest, " ¶ ")
	return message{text, kind, parseLine(title), parseLine(body)}
}

// A log writes one repository's commit messages.
type log struct {
	renderer *renderer
	stream   *draw.Stream
	// ticket and pullRequest grow as the history goes on.
	ticket, pullRequest int
	// told holds the explanations given so far. Nobody writes the same paragraph twice.
	told map[string]bool
}

func newLog(r *renderer, stream *draw.Stream) *log {
	return &log{r, stream, stream.Between(200, 900), stream.Between(10, 60), map[string]bool{}}
}

func (l *log) initialImport() string {
	return l.stream.One(
		"Initial import\n\nSplit out of the platform monorepo. Earlier history stays there.",
		"Import from the old monorepo\n\nHistory was not carried over: it was mostly vendored binaries.",
		"Initial import from Subversion",
	)
}

func (l *log) revert(title string) string {
	text := `Revert "` + title + `"`
	reason := l.stream.One(
		"Merged before the review was finished. Will reopen.",
		"This was meant for the next release, not this one.",
		"Broke the staging smoke tests and I don't have time to look today.",
		"Support asked us to hold this until the customers affected have been told.",
		"Needs to go out together with the portal change.",
		"Backing out for the month-end freeze.",
		"A sandbox customer depends on the old behavior.",
		"Wrong branch, sorry.",
	)
	return text + l.explanation(reason)
}

func (l *log) describePart(p *part) string {
	return l.describe(p.feature.message, p.subject, p.feature.each.list, p.row)
}

func (l *log) describe(m message, s *subject, list string, row *record) string {
	r := l.renderer
	r.focus(s, list, row)
	title, body := r.text(m.title, l.stream.Uint64()), r.text(m.body, l.stream.Uint64())
	scope, _ := r.lookup(reference{name: "scope"})
	l.ticket += l.stream.Between(0, 9)
	l.pullRequest += l.stream.Between(1, 3)
	ticket := fmt.Sprintf("%s-%d", l.stream.One("PLAT", "PLAT", "PLAT", "INTG", "SUP"), l.ticket+l.stream.IntN(60))

	var trailer string
	switch habit := l.stream.IntN(100); {
	case habit < 22 && scope != "" && scope != m.kind:
		title = fmt.Sprintf("%s(%s): %s", m.kind, scope, title)
	case habit < 28:
		title = m.kind + ": " + title
	case habit < 42:
		title = ticket + " " + capitalized(title)
	case habit < 48:
		title = "[" + ticket + "] " + title
	case habit < 58 && scope != "":
		title = scope + ": " + title
	case habit < 68:
		return strings.NewReplacer(" the ", " ", " a ", " ", " an ", " ").Replace(title)
	case habit < 80:
		title = fmt.Sprintf("%s (#%d)", capitalized(title), l.pullRequest)
	case habit < 87:
		title, trailer = capitalized(title), "\n\n"+l.stream.One("Refs: ", "Closes ")+ticket
	default:
		title = capitalized(title)
	}
	if body != "" && l.told[m.source] && !l.stream.Chance(30) && !strings.Contains(m.source, ".why»") {
		body = ""
	}
	l.told[m.source] = true
	return title + l.explanation(body) + trailer
}

// explanation returns a message's body, wrapped, or nothing if it has been given before.
func (l *log) explanation(body string) string {
	if body == "" || l.told[body] {
		return ""
	}
	l.told[body] = true
	const width = 72
	text, column := "\n", width
	for word := range strings.FieldsSeq(body) {
		if column += 1 + len(word); column > width {
			text, column = text+"\n"+word, len(word)
		} else {
			text += " " + word
		}
	}
	return text
}
