package codebase

import (
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
)

// A template is parsed text. The language is not text/template's because a history renders a file
// again after each change, and needs two things for that: choices that stay put while the text
// around them changes, and a record of which changes a file depends on.
type template []node

type operation uint8

const (
	literal   operation = iota
	value               // a named value, through filters
	number              // a drawn number from low to high
	hexDigits           // low drawn hexadecimal digits
	choice              // one drawn branch
	maybe               // the first branch low times in a hundred, otherwise the second
	branch              // the first branch if the tests hold, otherwise the second
	each                // the first branch for every matching row; the second if there is none
	some                // the same for one drawn row
	separator           // text, unless the row is the last of its loop
)

type node struct {
	op        operation
	text      string
	ref       reference
	filters   []string
	query     query
	branches  []template
	low, high int
	// salt tells this node's draws from those of the others in its template.
	salt uint64
}

// A reference is "name", or "list.name" for a column of a list's current row.
type reference struct{ list, name string }

// A test holds if a value is not empty, or is one of the wanted ones.
type test struct {
	ref     reference
	wanted  []string
	negated bool
}

// A query selects the rows of a list that pass some tests. Without a list it is just the tests.
type query struct {
	list  string
	tests []test
	// late is set if the query asks for late rows, even before they have arrived.
	late bool
	salt uint64
}

func hash(text string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text)) // a hash's Write never fails
	return h.Sum64()
}

func parseReference(text string) reference {
	if list, name, ok := strings.Cut(text, "."); ok {
		return reference{list, name}
	}
	return reference{name: text}
}

func parseTests(text string) []test {
	var tests []test
	for word := range strings.FieldsSeq(text) {
		word, negated := strings.CutPrefix(word, "!")
		name, wanted, compares := strings.Cut(word, "=")
		t := test{ref: parseReference(name), negated: negated}
		if compares {
			t.wanted = strings.Split(wanted, ",")
		}
		tests = append(tests, t)
	}
	return tests
}

// parseQuery reads "list tests...", where a bare name in a test is a column of the list.
func parseQuery(text string) query {
	list, tests, _ := strings.Cut(text, " ")
	q := query{list: list, tests: parseTests(tests), salt: hash(text)}
	for i, t := range q.tests {
		if t.ref.list == "" {
			q.tests[i].ref.list = list
		}
		q.late = q.late || t.ref.name == "late" && !t.negated
	}
	return q
}

func atoi(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return n
}

// A parser reads one template.
type parser struct {
	rest string
	salt uint64
}

func (p *parser) nextSalt() uint64 {
	p.salt = mix(p.salt, 1)
	return p.salt
}

// parseLine reads text that has «tags» and no directives.
func parseLine(text string) template {
	return (&parser{salt: hash(text)}).line(text)
}

// parseBlock reads lines that may be directives.
func parseBlock(text string) template {
	p := &parser{rest: text, salt: hash(text)}
	parsed, closer := p.block()
	if closer != "" {
		panic(fmt.Sprintf("%%%s closes nothing in %.80q", closer, text))
	}
	return parsed
}

// block reads up to a directive that ends a branch, and returns that directive too.
func (p *parser) block() (parsed template, closer string) {
	for p.rest != "" {
		if p.rest[0] != '%' {
			end := strings.Index(p.rest, "\n%") + 1
			if end == 0 {
				end = len(p.rest)
			}
			parsed = append(parsed, p.line(p.rest[:end])...)
			p.rest = p.rest[end:]
			continue
		}
		var line string
		line, p.rest, _ = strings.Cut(p.rest[1:], "\n")
		directive, argument, _ := strings.Cut(line, " ")
		n := node{salt: p.nextSalt()}
		switch directive {
		case "end", "else", "or":
			return parsed, directive
		case "if":
			n.op, n.query.tests = branch, parseTests(argument)
		case "each":
			n.op, n.query = each, parseQuery(argument)
		case "some":
			n.op, n.query = some, parseQuery(argument)
		case "maybe":
			n.op, n.low = maybe, atoi(argument)
		case "pick":
			n.op = choice
		default:
			panic(fmt.Sprintf("unknown directive %%%s", line))
		}
		for ending := ""; ending != "end"; {
			var body template
			if body, ending = p.block(); ending == "" {
				panic(fmt.Sprintf("%%%s has no %%end", line))
			}
			n.branches = append(n.branches, body)
		}
		parsed = append(parsed, n)
	}
	return parsed, ""
}

func (p *parser) line(text string) template {
	var parsed template
	for text != "" {
		before, after, tagged := strings.Cut(text, "«")
		if before != "" {
			parsed = append(parsed, node{text: before})
		}
		if !tagged {
			break
		}
		var parts []string
		parts, text = splitTag(after)
		parsed = append(parsed, p.tag(parts))
	}
	return parsed
}

// splitTag returns the alternatives of the tag that has just opened, and the text after it.
func splitTag(text string) (parts []string, rest string) {
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '«':
			depth++
		case r == '»' && depth > 0:
			depth--
		case r == '»':
			return append(parts, text[start:i]), text[i+len("»"):]
		case r == '¦' && depth == 0:
			parts, start = append(parts, text[start:i]), i+len("¦")
		}
	}
	panic(fmt.Sprintf("the tag «%.40s is not closed", text))
}

func (p *parser) tag(parts []string) node {
	n, head := node{salt: p.nextSalt()}, parts[0]
	switch {
	case strings.HasPrefix(head, "?"):
		head, parts[0], _ = strings.Cut(head[1:], ":")
		n.op, n.query.tests = branch, parseTests(head)
	case strings.HasPrefix(head, "*"):
		head, parts[0], _ = strings.Cut(head[1:], ":")
		n.op, n.query = each, parseQuery(head)
	case len(parts) > 1:
		n.op = choice
	case strings.HasPrefix(head, "~"):
		return node{op: separator, text: head[1:]}
	case strings.HasPrefix(head, "#x"):
		n.op, n.low = hexDigits, atoi(head[2:])
		return n
	case strings.HasPrefix(head, "#"):
		low, high, _ := strings.Cut(head[1:], "-")
		n.op, n.low, n.high = number, atoi(low), atoi(high)
		return n
	default:
		names := strings.Split(head, ":")
		for _, name := range names[1:] {
			if filters[name] == nil {
				panic(fmt.Sprintf("unknown filter in «%s»", head))
			}
		}
		return node{op: value, text: head, ref: parseReference(names[0]), filters: names[1:]}
	}
	for _, part := range parts {
		n.branches = append(n.branches, p.line(part))
	}
	return n
}
