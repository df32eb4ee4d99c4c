package prose

import "slices"

// Pad makes a page written elsewhere look like one of the corpus. It gains the usual header
// fields, and routine passages until it is as long as a page of its kind drawn by the seed.
// Its own fields and passages stay as they are, in order.
func (c *Corpus) Pad(page Page, seed uint64, names *Names) Page {
	page.Fields, page.Passages = slices.Clone(page.Fields), slices.Clone(page.Passages)
	if page.Kind == Issue && len(page.Passages) > 0 && page.Passages[0].Speaker == page.Author {
		page.Passages[0].Speaker = "" // The author's first words are the description.
	}
	d := dice(seed)
	target := c.typicalSize(page.Kind, &d, names)
	w := c.newWriter(newStory(dice(d.next()), 0), topics, atNotes, names)
	w.kind = page.Kind
	w.setDate(page.Date)
	w.castAuthor(page.Author)
	w.addFields(&page)
	w.addRoutine(&page, w.usualRoutine(), target)
	return page
}

// typicalSize writes a page of the kind that belongs to no corpus, and measures it.
func (c *Corpus) typicalSize(kind string, d *dice, names *Names) int {
	unlinked := Names{Company: names.Company, Number: blank, Link: blank}
	for {
		seed, place := dice(d.next()), d.below(storyPages)
		if r := roleAt(seed, place); r.kind == kind {
			page := c.newWriter(newStory(seed, 0), topics, place, &unlinked).compose(r)
			return page.size()
		}
	}
}

func blank(int) string { return "" }

// castAuthor gives the author's part to the named person, who then plays no other.
func (w *writer) castAuthor(name string) {
	for i, person := range w.names.Company.People {
		if person.Name() != name {
			continue
		}
		if other := slices.Index(w.cast[:], i); other >= 0 {
			w.cast[other] = w.cast[0]
		}
		w.cast[0] = i
	}
}

// addFields adds those of the kind's usual header fields that the page lacks.
func (w *writer) addFields(page *Page) {
	for _, field := range w.fields(w.library.outlines[page.Kind+"-fields"][0]) {
		if !slices.ContainsFunc(page.Fields, func(f Field) bool { return f.Name == field.Name }) {
			page.Fields = append(page.Fields, field)
		}
	}
}

// usualRoutine draws how many routine passages end an ordinary page.
func (w *writer) usualRoutine() int { return w.dice.below(5) / 2 }

// addRoutine adds what any page of a kind might have, whatever its subject: boilerplate,
// tracker noise, small talk. It ends the page with at least the given number of these, and goes
// on until the page is near the target size. A page of the corpus must have no target, because
// its size depends on the names in it.
func (w *writer) addRoutine(page *Page, least, target int) {
	// Nothing comes between the header and an introduction.
	opening := 0
	if len(page.Passages) > 0 && page.Passages[0].Heading == "" && page.Passages[0].Speaker == "" {
		opening = 1
	}
	before, after := w.library.outlines[page.Kind+"-before"], w.library.outlines[page.Kind+"-after"]
	if w.dice.chance(25) || (target-page.size() > 600 && w.dice.chance(50)) {
		w.insert(page, opening, pick(&w.dice, before))
	}
	for added, i := range w.dice.shuffled(len(after)) {
		// Stopping a little short lands on the target on average.
		if added >= least && page.size() >= target-120 {
			break
		}
		w.insert(page, len(page.Passages), after[i])
	}
}

// insert writes an outline into the page, unless that would repeat a heading.
func (w *writer) insert(page *Page, at int, o *outline) {
	passages := w.passages(o)
	for _, added := range passages {
		if added.Heading != "" && slices.ContainsFunc(page.Passages, func(p Passage) bool { return p.Heading == added.Heading }) {
			return
		}
	}
	page.Passages = slices.Insert(page.Passages, at, passages...)
}
