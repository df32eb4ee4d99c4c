// Package prose writes the bulk of a company's intranet. Each page is a pure function of its
// number and of the names that it is given, and the names change nothing but themselves.
package prose

import (
	"github.com/inquest-eval/inquest/scenario/company"
)

const (
	// meanPageBytes is measured; a test keeps it true.
	meanPageBytes = 1431
	// SlotsPerPage is the number of mentions in a page that has any. Slots are numbered
	// through such pages in order.
	SlotsPerPage = 8
	// maxChorePages does not grow with the corpus, or a search for a mentioned name would
	// drown in housekeeping.
	maxChorePages = 500
)

// Names supplies what differs from one company to the next.
type Names struct {
	Company *company.Company
	Mention func(slot int) string
	// Number and Link return a page's document number and its address.
	Number, Link func(page int) string
}

// A Corpus is a numbered set of pages.
type Corpus struct {
	library *library
	// The first chorePages pages are those with mentions.
	pages, chorePages int
}

// NewCorpus returns a corpus whose text comes to about the given size.
func NewCorpus(bytes int64) (*Corpus, error) {
	lib, err := loadLibrary()
	if err != nil {
		return nil, err
	}
	stories := int(bytes / meanPageBytes / storyPages)
	return &Corpus{library: lib, pages: stories * storyPages, chorePages: min(stories/3*storyPages, maxChorePages)}, nil
}

// Len returns the number of pages.
func (c *Corpus) Len() int { return c.pages }

// Slots returns the number of mentions in the whole corpus.
func (c *Corpus) Slots() int { return c.chorePages * SlotsPerPage }

// Kind returns the kind of a page without writing it.
func (c *Corpus) Kind(page int) string { return c.role(page).kind }

func (c *Corpus) role(page int) role {
	if page < c.chorePages {
		return choreRoles[page%len(choreRoles)]
	}
	return roleAt(storySeed(page), page%storyPages)
}

func (c *Corpus) subjectOf(s story, subjects string) int {
	d := s.seed.fork(forSubject)
	return d.below(len(c.library.subjects[subjects]))
}

// Page writes a page.
func (c *Corpus) Page(page int, names *Names) Page {
	place := page % storyPages
	s, subjects := newStory(storySeed(page), page-place), topics
	if page < c.chorePages {
		// A chore is a story of one page.
		s, subjects, place = newStory(s.seed.fork(uint64(place)), page), chores, atNotes
	}
	w := c.newWriter(s, subjects, place, names)
	w.page = page
	return w.compose(c.role(page))
}
