package codebase

import (
	"fmt"
	"slices"
	"strings"
)

// A record is one thing in the vocabulary, such as an entity, or one row of its lists, such as a
// field. Records are shared between seeds and never change.
type record struct {
	name    string
	salt    uint64
	columns map[string]template
	lists   map[string][]*record
	// late marks a row that the history adds after its subject.
	late bool
	// bases are the records that it inherits from, until they have been merged in.
	bases []reference
}

// arrivalName is the feature or change that brings in a late row.
const arrivalName = "extended"

// loadVocabulary returns the records of each kind.
func loadVocabulary() map[string][]*record {
	kinds := map[string][]*record{}
	var names []string
	readFolder("vocabulary", func(text string) {
		var kind string
		var current *record
		layouts := map[string][]string{}
		for line := range strings.Lines(text) {
			tag, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			switch tag {
			case "", "#":
			case "%kind", "%row":
				name, layout, _ := strings.Cut(rest, ": ")
				if tag == "%kind" {
					kind, names = name, append(names, name)
					name = "="
				}
				layouts[name] = strings.Split(layout, " | ")
			case "=":
				current = parseRecord(rest, layouts[tag])
				current.lists = map[string][]*record{}
				kinds[kind] = append(kinds[kind], current)
			default:
				current.lists[tag] = append(current.lists[tag], parseRecord(rest, layouts[tag]))
			}
		}
	})
	for _, name := range names {
		for _, r := range kinds[name] {
			r.inherit(kinds)
		}
	}
	return kinds
}

func parseRecord(line string, layout []string) *record {
	cells := strings.Split(line, " | ")
	if len(cells) > len(layout) {
		panic(fmt.Sprintf("%q has more than the columns %q", line, layout))
	}
	r := &record{name: strings.TrimRight(cells[0], "?+"), salt: hash(line), columns: map[string]template{}}
	if r.name != cells[0] {
		r.columns["optional"] = template{{text: "yes"}}
	}
	if r.late = strings.HasSuffix(cells[0], "+"); r.late {
		r.columns["late"] = r.columns["optional"]
	}
	cells[0] = r.name
	for i, cell := range cells {
		if cell == "-" {
			continue
		}
		name, kind, inherits := strings.Cut(layout[i], ">")
		if inherits {
			r.bases = append(r.bases, reference{kind, cell})
		}
		r.columns[name] = parseLine(strings.ReplaceAll(cell, "$.", "«it»."))
	}
	return r
}

// inherit fills in the columns and lists that a record and its rows take from their bases.
func (r *record) inherit(kinds map[string][]*record) {
	bases := r.bases
	r.bases = nil
	for _, rows := range r.lists {
		for _, row := range rows {
			row.inherit(kinds)
		}
	}
	for _, ref := range bases {
		i := slices.IndexFunc(kinds[ref.list], func(base *record) bool { return base.name == ref.name })
		if i < 0 {
			panic(fmt.Sprintf("codebase: %q refers to the unknown %s %q", r.name, ref.list, ref.name))
		}
		base := kinds[ref.list][i]
		base.inherit(kinds)
		r.columns, r.lists = withDefaults(r.columns, base.columns), withDefaults(r.lists, base.lists)
	}
}

func withDefaults[V any](own, defaults map[string]V) map[string]V {
	for name, v := range defaults {
		if own == nil {
			own = map[string]V{}
		}
		if _, ok := own[name]; !ok {
			own[name] = v
		}
	}
	return own
}
