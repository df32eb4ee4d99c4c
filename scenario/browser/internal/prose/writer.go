package prose

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-eval/inquest/scenario/company"
)

// castLetters names the people in a page. Engineers a to e speak in that order of prominence,
// with a as the author; o owns the subject, s works in support and m manages.
const castLetters = "abcdeosm"

// The first people of a company work in support and the next ones manage, in every page.
const (
	supportStaff = 3
	managers     = 2
)

// A writer holds the state of one page as it is written.
type writer struct {
	*Corpus
	names   *Names
	story   story
	subject bank
	page    int
	kind    string
	date    time.Time
	// cast holds indexes into the company's people, in the order of castLetters.
	cast [len(castLetters)]int

	seed, dice dice
	// used holds a bit for each phrase that has been dealt from an entry.
	used map[*entry]uint64
	// exhausted is set when an entry had nothing left to deal, which drops the line.
	exhausted bool
	// logTime and history are the latest times given to a log line and to a past event.
	logTime, history time.Time
	// told lists the topics that the page has turned from.
	told []int
	out  []byte
}

func (c *Corpus) newWriter(s story, subjects string, place int, names *Names) *writer {
	w := &writer{Corpus: c, names: names, story: s, seed: s.seed.fork(uint64(place)), used: map[*entry]uint64{}}
	w.dice, w.out = w.seed, make([]byte, 0, 1024)
	w.subject = c.library.subjects[subjects][c.subjectOf(s, subjects)]
	w.setDate(s.date(place))

	castDice := s.seed.fork(forCast)
	engineers := castDice.shuffled(company.Headcount - supportStaff - managers)
	owner, others := engineers[0], engineers[1:]
	if place >= atThread && place <= atAftermath {
		w.logTime = s.onset
	} else {
		// Only the pages about the incident share their people.
		others = others[w.dice.between(1, len(others)-5):]
	}
	for i, engineer := range append(others[:5:5], owner) {
		w.cast[i] = supportStaff + managers + engineer
	}
	w.cast[6], w.cast[7] = castDice.below(supportStaff), supportStaff+castDice.below(managers)
	return w
}

func (w *writer) setDate(date time.Time) {
	w.date, w.logTime, w.history = date, date.Add(-time.Hour), clamp(date.Add(-150*day))
}

func (w *writer) person(letter byte) *company.Person {
	return &w.names.Company.People[w.cast[strings.IndexByte(castLetters, letter)]]
}

func (w *writer) compose(r role) Page {
	page := w.draft(r.kind, pick(&w.dice, w.library.outlines[r.outlines]))
	w.addFields(&page)
	switch {
	case r.outlines == "thread":
		// Nobody makes small talk in the middle of an incident.
	case r.kind == Spec && w.dice.chance(60):
		// A planted specification is mostly boilerplate, so generated ones often have to be too.
		w.addRoutine(&page, w.dice.between(5, 9)-len(page.Passages), 0)
	default:
		w.addRoutine(&page, w.usualRoutine(), 0)
	}
	return page
}

// draft writes what a page says about its subject.
func (w *writer) draft(kind string, o *outline) Page {
	w.kind = kind
	page := Page{Kind: kind, Title: w.text(o.title), Author: w.person('a').Name(), Date: w.date}
	if kind != Wiki && kind != Chat {
		page.Title = w.names.Number(w.page) + ": " + page.Title
	}
	page.Fields, page.Passages = w.fields(o), w.passages(o)
	if kind == Chat {
		page.Author = page.Passages[0].Speaker
	}
	return page
}

// fields writes an outline's header, leaving out the lines that come out empty.
func (w *writer) fields(o *outline) []Field {
	var fields []Field
	for _, field := range o.fields {
		if value := w.text(field.value); value != "" {
			fields = append(fields, Field{field.name, value})
		}
	}
	return fields
}

func (w *writer) passages(o *outline) []Passage {
	var passages []Passage
	wanted := true
	for _, b := range o.blocks {
		if wanted = w.wants(b.odds, wanted) && (!b.turns || w.turn()); !wanted {
			continue
		}
		passage := Passage{Heading: w.text(b.heading)}
		text := w.lines(b.lines)
		if len(text) == 0 {
			continue
		}
		if b.speaker != 0 {
			passage.Speaker = w.person(b.speaker).Name()
			// One person in three never bothers with capitals in chat.
			if w.kind == Chat && w.cast[strings.IndexByte(castLetters, b.speaker)]%3 == 2 {
				text = casual(text)
			}
		}
		passage.Text = string(text)
		passages = append(passages, passage)
	}
	return passages
}

// turn moves on to a recent story on a topic that the page has not had, if it can find one.
func (w *writer) turn() bool {
	const tries, recent = 200, 120 * day
	w.told = append(w.told, w.subjectOf(w.story, topics))
	stories := (w.pages - w.chorePages) / storyPages
	for range min(tries, stories) {
		first := w.chorePages + w.dice.below(stories)*storyPages
		s := newStory(storySeed(first), first)
		topic, age := w.subjectOf(s, topics), w.date.Sub(s.onset)
		if age < recent && s.date(atTask).Before(w.date) && !slices.Contains(w.told, topic) {
			w.story, w.subject = s, w.library.subjects[topics][topic]
			return true
		}
	}
	return false
}

func (w *writer) wants(o odds, previous bool) bool {
	return o == always || (o == likewise && previous) || (o == sometimes && w.dice.chance(sometimesPercent))
}

// lines returns bytes that are valid until the writer's next use.
func (w *writer) lines(lines []line) []byte {
	w.out = w.out[:0]
	wanted := true
	for _, l := range lines {
		if wanted = w.wants(l.odds, wanted); !wanted {
			continue
		}
		for range w.dice.between((l.most+1)/2, l.most) {
			start := len(w.out)
			w.exhausted = false
			w.write(l.text)
			if w.exhausted {
				w.out = w.out[:start]
				break
			}
			w.out = append(bytes.TrimRight(w.out, " "), '\n')
		}
	}
	return bytes.Trim(w.out, "\n")
}

func (w *writer) text(p phrase) string {
	w.out = w.out[:0]
	w.write(p)
	return string(w.out)
}

func (w *writer) write(p phrase) {
	for i := range p {
		switch part := &p[i]; part.form {
		case literal:
			w.out = append(w.out, part.text...)
		case choice:
			w.write(pick(&w.dice, part.options))
		case number:
			w.out = strconv.AppendInt(w.out, int64(w.dice.between(part.low, part.high)), 10)
		case reference:
			start := len(w.out)
			w.refer(part.text, part.low)
			if part.capitalize && start < len(w.out) && isLower(w.out[start]) {
				w.out[start] -= 'a' - 'A'
			}
		}
	}
}

func (w *writer) refer(name string, argument int) {
	e := w.subject[name]
	if e == nil {
		e = w.library.shared[name]
	}
	switch {
	case e == nil:
		w.out = append(w.out, w.variable(name, argument)...)
	case e.scope == dealt:
		w.deal(e)
	case e.scope == free:
		w.write(pick(&w.dice, e.phrases))
	default:
		// Writing from the same seed gives the same words, so nothing need be remembered.
		saved, seed := w.dice, w.seed
		if e.scope == perStory {
			seed = w.story.seed
		}
		w.dice = seed.fork(e.salt)
		w.write(pick(&w.dice, e.phrases))
		w.dice = saved
	}
}

// deal writes one of the entry's phrases, of which there are 64 at most, that the page has not had.
func (w *writer) deal(e *entry) {
	used, start := w.used[e], w.dice.below(len(e.phrases))
	for step := range e.phrases {
		if i := (start + step) % len(e.phrases); used&(1<<i) == 0 {
			w.used[e] = used | 1<<i
			w.write(e.phrases[i])
			return
		}
	}
	w.exhausted = true
}

// casual drops a message's opening capital and its closing full stop.
func casual(text []byte) []byte {
	if len(text) > 1 && text[0] >= 'A' && text[0] <= 'Z' && (isLower(text[1]) || text[1] == ' ' || text[1] == '\'') {
		text[0] += 'a' - 'A'
	}
	return bytes.TrimSuffix(text, []byte("."))
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
