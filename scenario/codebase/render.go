package codebase

import (
	"fmt"
	"slices"
	"strconv"
)

// A renderer fills in templates for one repository.
type renderer struct {
	// globals holds what all subjects share, such as the company's name.
	globals  map[string]string
	filtered map[filtering]string
	out      []byte

	subject *subject
	bound   []binding
	// seed decides the template's draws. They are hashes and not a sequence, so that adding a
	// line to a file moves nothing else in it.
	seed uint64
	// variation is mixed into the draws of the vocabulary's samples.
	variation uint64
	// reads lists the keys of the subject's state that the output depends on.
	reads []string
}

type filtering struct{ tag, input string }

// A binding is the current row of a list.
type binding struct {
	list string
	row  *record
	last bool
}

// mix is SplitMix64's finalizer over two words.
func mix(a, b uint64) uint64 {
	x := a + (b+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (r *renderer) draw(salt uint64, options int) int {
	return int(mix(r.seed, salt) % uint64(options))
}

// focus makes a subject current, with a row of one of its lists if row is not nil.
func (r *renderer) focus(s *subject, list string, row *record) {
	r.subject, r.bound, r.reads = s, r.bound[:0], r.reads[:0]
	r.seed, r.variation = s.seed, 0
	if row != nil {
		r.bound = append(r.bound, binding{list: list, row: row})
		r.seed = mix(r.seed, row.salt)
	}
}

// text renders a template with its own seed, and leaves the output as it was.
func (r *renderer) text(t template, seed uint64) string {
	if len(t) == 1 && t[0].op == literal {
		return t[0].text
	}
	start, outer := len(r.out), r.seed
	r.seed = seed
	r.render(t)
	text := string(r.out[start:])
	r.out, r.seed = r.out[:start], outer
	return text
}

func (r *renderer) render(t template) {
	for i := range t {
		switch n := &t[i]; n.op {
		case literal:
			r.out = append(r.out, n.text...)
		case value:
			text := r.filteredValue(n)
			r.out = append(r.out, text...)
		case number:
			r.out = strconv.AppendInt(r.out, int64(n.low+r.draw(n.salt, n.high-n.low+1)), 10)
		case hexDigits:
			for digit := range uint64(n.low) {
				r.out = append(r.out, "0123456789abcdef"[r.draw(n.salt+digit, 16)])
			}
		case choice:
			r.render(n.branches[r.draw(n.salt, len(n.branches))])
		case maybe:
			r.either(n, r.draw(n.salt, 100) < n.low)
		case branch:
			r.either(n, r.holds(n.query.tests))
		case each, some:
			r.loop(n)
		case separator:
			if !r.bound[len(r.bound)-1].last {
				r.out = append(r.out, n.text...)
			}
		}
	}
}

func (r *renderer) either(n *node, first bool) {
	if first {
		r.render(n.branches[0])
	} else if len(n.branches) > 1 {
		r.render(n.branches[1])
	}
}

func (r *renderer) loop(n *node) {
	var buffer [16]*record
	rows := r.appendRows(buffer[:0], n.query, n.op == each)
	if len(rows) == 0 {
		r.either(n, false)
		return
	}
	if n.op == some {
		// All of a subject's files agree on the row, so that a test can match the code it tests.
		rows = rows[mix(r.subject.seed, n.query.salt)%uint64(len(rows)):][:1]
	}
	outer := r.seed
	for i, row := range rows {
		r.bound = append(r.bound, binding{n.query.list, row, i == len(rows)-1})
		r.seed = mix(outer, row.salt)
		r.render(n.branches[0])
		r.bound = r.bound[:len(r.bound)-1]
	}
	r.seed = outer
}

// appendRows appends the rows that a query selects. A late row counts if the query asks for it,
// or if arrivals are wanted and it has arrived.
func (r *renderer) appendRows(rows []*record, q query, arrivals bool) []*record {
	for _, row := range r.list(q.list) {
		if row.late && !q.late && (!arrivals || r.state(stateKey(arrivalName, row)) == "") {
			continue
		}
		r.bound = append(r.bound, binding{list: q.list, row: row})
		if r.holds(q.tests) {
			rows = append(rows, row)
		}
		r.bound = r.bound[:len(r.bound)-1]
	}
	return rows
}

func (r *renderer) list(name string) []*record {
	for _, b := range slices.Backward(r.bound) {
		if rows := b.row.lists[name]; rows != nil {
			return rows
		}
	}
	return r.subject.record.lists[name]
}

// row returns a list's current row, which outside any loop over the list is its first.
func (r *renderer) row(list string) *record {
	for _, b := range slices.Backward(r.bound) {
		if b.list == list {
			return b.row
		}
	}
	if rows := r.list(list); len(rows) > 0 {
		return rows[0]
	}
	return nil
}

func (r *renderer) holds(tests []test) bool {
	for _, t := range tests {
		text, _ := r.lookup(t.ref)
		if passes := text != "" && (t.wanted == nil || slices.Contains(t.wanted, text)); passes == t.negated {
			return false
		}
	}
	return true
}

func (r *renderer) filteredValue(n *node) string {
	text, ok := r.lookup(n.ref)
	if !ok {
		panic(fmt.Sprintf("codebase: %q has no «%s»", r.subject.record.name, n.text))
	}
	if len(n.filters) == 0 {
		return text
	}
	key := filtering{n.text, text}
	if known, ok := r.filtered[key]; ok {
		return known
	}
	for _, name := range n.filters {
		text = filters[name](text)
	}
	r.filtered[key] = text
	return text
}

func (r *renderer) lookup(ref reference) (string, bool) {
	if ref.name == "chosen" {
		// Inside a loop over the list that a feature repeats over, this picks out the feature's own row.
		if r.row(ref.list) == r.bound[0].row {
			return "yes", true
		}
		return "", true
	}
	if ref.list != "" {
		return r.column(r.row(ref.list), ref.name)
	}
	s := r.subject
	if text, ok := s.values[ref.name]; ok {
		return text, true
	}
	if list, ok := s.blueprint.stateLists[ref.name]; ok {
		return r.state(stateKey(ref.name, r.row(list))), true
	}
	if definition, ok := s.blueprint.lets[ref.name]; ok {
		reads := len(r.reads)
		text := r.text(definition, mix(s.seed, hash(ref.name)))
		if len(r.reads) == reads {
			s.values[ref.name] = text
		}
		return text, true
	}
	if text, ok := r.column(s.record, ref.name); ok {
		return text, true
	}
	if row := r.row(ref.name); row != nil {
		return row.name, true
	}
	text, ok := r.globals[ref.name]
	return text, ok
}

func (r *renderer) column(row *record, name string) (string, bool) {
	if row == nil {
		return "", false
	}
	t, ok := row.columns[name]
	if len(t) == 0 {
		return "", ok
	}
	return r.text(t, mix(r.subject.seed+r.variation, row.salt)), true
}

func (r *renderer) state(key string) string {
	r.reads = append(r.reads, key)
	return r.subject.state[key]
}

// stateKey names a feature or a change of a subject, for one row if it repeats over a list.
func stateKey(name string, row *record) string {
	if row == nil {
		return name
	}
	return name + "/" + row.name
}
