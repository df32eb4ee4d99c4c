package browser

import (
	"errors"
	"fmt"
	"strings"

	"github.com/inquest-eval/inquest/scenario/browser/internal/index"
	"github.com/inquest-eval/inquest/scenario/browser/internal/prose"
)

const linkOpen, linkClose = "{{link:", "}}"

// A plantedPage is a scenario's page, padded, with its links still unexpanded.
type plantedPage struct {
	key string
	prose.Page
}

func (p Page) check() error {
	switch {
	case p.Key == "":
		return errors.New("it has no key")
	case sections[p.Kind].path == "":
		return fmt.Errorf("%q is not a kind of page", p.Kind)
	case p.Title == "" || p.Author.Given == "" || p.Date.IsZero():
		return errors.New("it needs a title, an author and a date")
	case strings.Contains(p.Title, linkOpen):
		return errors.New("its title holds a link")
	}
	return nil
}

func (p Page) draft() prose.Page {
	draft := prose.Page{Kind: string(p.Kind), Title: p.Title, Author: p.Author.Name(), Date: p.Date}
	for _, field := range p.Fields {
		draft.Fields = append(draft.Fields, prose.Field(field))
	}
	for _, passage := range p.Passages {
		speaker := strings.TrimSpace(passage.Speaker.Name())
		draft.Passages = append(draft.Passages, prose.Passage{Heading: passage.Heading, Speaker: speaker, Text: passage.Text})
	}
	return draft
}

// plant pads the scenario's pages and numbers them after the generated ones.
func (s *Site) plant(config Config) error {
	for _, page := range config.Pages {
		if err := page.check(); err != nil {
			return fmt.Errorf("page %q: %w", page.Key, err)
		}
		if _, taken := s.byKey[page.Key]; taken {
			return fmt.Errorf("two pages have the key %q", page.Key)
		}
		s.byKey[page.Key] = s.corpus.Len() + len(s.planted)
		seed := config.Stream.Fork("padding/" + page.Key).Uint64()
		s.planted = append(s.planted, plantedPage{page.Key, s.corpus.Pad(page.draft(), seed, &s.names)})
	}
	return nil
}

// indexPlanted indexes the planted pages as the bulk is indexed, without their links.
func (s *Site) indexPlanted() (*index.Builder, error) {
	var builder index.Builder
	var broken []error
	for _, page := range s.planted {
		builder.Add(page.Title, expandLinks(page.Text(), func(key string) string {
			if _, ok := s.byKey[key]; !ok {
				broken = append(broken, fmt.Errorf("page %q links to %q, which is no page's key", page.key, key))
			}
			return ""
		}))
	}
	return &builder, errors.Join(broken...)
}

func expandLinks(text string, link func(key string) string) string {
	var expanded strings.Builder
	for {
		before, rest, _ := strings.Cut(text, linkOpen)
		key, after, closed := strings.Cut(rest, linkClose)
		if !closed {
			return expanded.String() + text
		}
		expanded.WriteString(before + link(key))
		text = after
	}
}
