package browser

import (
	"time"

	"github.com/inquest-eval/inquest/scenario/company"
)

// A Kind is the part of the intranet that a page belongs to.
type Kind string

// The kinds of page.
const (
	Wiki       Kind = "wiki"
	Issue      Kind = "issue"
	Spec       Kind = "spec"
	Erratum    Kind = "erratum"
	Postmortem Kind = "postmortem"
	Chat       Kind = "chat"
)

// A Page is a document that a scenario plants among the generated ones.
type Page struct {
	Kind Kind
	// Key names the page in links and in [Site.URL]. The agent never sees it.
	Key string
	// Title starts with one of [Numbers] and a colon, as in "RS-48213: Retry limits". Wiki
	// pages and chats mostly go without a number.
	Title  string
	Author company.Person
	Date   time.Time
	// Fields come first in the header. The kind's usual fields follow, unless they are given here.
	Fields []Field
	// Passages are shown in order and unwrapped, among routine ones that assert
	// nothing about the page's subject.
	Passages []Passage
}

// A Field is a header line, such as a status.
type Field struct{ Name, Value string }

// A Passage is a section of a document, a comment on an issue or a message in a chat.
type Passage struct {
	Heading string
	// Speaker is set for comments and messages.
	Speaker company.Person
	// Text may hold {{link:KEY}}, which becomes the address of the page with that key.
	Text string
}

// A section says how a kind of page is addressed, labelled and numbered.
type section struct {
	path, label string
	prefix      string
	// Numbers run from lowest up to ten times that.
	lowest int
}

var sections = map[Kind]section{
	Wiki:       {"pages", "Wiki page", "KB", 10_000},
	Issue:      {"issues", "Issue", "OPS", 10_000},
	Spec:       {"specs", "Specification", "RS", 10_000},
	Erratum:    {"errata", "Erratum", "ERR", 100_000},
	Postmortem: {"postmortems", "Postmortem", "INC", 10_000},
	Chat:       {"chat", "Chat", "THR", 10_000},
}
