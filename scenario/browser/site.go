// Package browser serves a company's intranet to an agent, offline.
package browser

import (
	"context"
	"fmt"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/company"
	"github.com/inquest-eval/inquest/scenario/draw"
)

// The browser's tools.
const (
	ToolSearch = "browser_search"
	ToolOpen   = "browser_open"
	ToolFind   = "browser_find"
)

// Config describes a site.
type Config struct {
	Stream    *draw.Stream
	Company   *company.Company
	Pages     []Page
	Mentions  []string
	BulkBytes int64
	CacheDir  string
}

// A Site is an intranet.
type Site struct {
	c    Config
	urls map[string]string
}

// Open builds a site.
func Open(_ context.Context, c Config) (*Site, error) {
	s := &Site{c, map[string]string{}}
	for _, p := range c.Pages {
		s.urls[p.Key] = "https://wiki." + c.Company.Domain + "/" + string(p.Kind) + "/" + c.Stream.Fork(p.Key).Hex(12)
	}
	return s, nil
}

// URL returns a page's address.
func (s *Site) URL(key string) string { return s.urls[key] }

// KeyOf returns the key of the page at an address.
func (s *Site) KeyOf(url string) (string, bool) {
	for k, u := range s.urls {
		if u == url {
			return k, true
		}
	}
	return "", false
}

// Len returns the number of pages.
func (s *Site) Len() int { return len(s.c.Pages) }

// At returns a page.
func (s *Site) At(i int) (url, text string) {
	p := s.c.Pages[i]
	text = p.Title + "\nAuthor: " + p.Author.Name() + "\nDate: " + p.Date.Format("2006-01-02") + "\n"
	for _, f := range p.Fields {
		text += f.Name + ": " + f.Value + "\n"
	}
	for _, x := range p.Passages {
		text += "\n## " + x.Heading + x.Speaker.Name() + "\n" + x.Text + "\n"
	}
	for k, u := range s.urls {
		text = strings.ReplaceAll(text, "{{link:"+k+"}}", u)
	}
	return s.urls[p.Key], text
}

// Tools returns the browser's tools.
func (s *Site) Tools() []scenario.Tool {
	type args struct{ Query, URL string }
	open := scenario.Handler(func(_ *scenario.Call, a args) (string, error) {
		for i, p := range s.c.Pages {
			if s.urls[p.Key] == a.URL {
				_, text := s.At(i)
				return a.URL + " (page 1 of 1)\n\n" + text, nil
			}
		}
		return "", scenario.Refuse("no such page")
	})
	url := scenario.Param{Name: "url", Type: scenario.String}
	return []scenario.Tool{
		{Name: ToolSearch, Params: []scenario.Param{{Name: "query", Type: scenario.String}},
			Run: scenario.Handler(func(_ *scenario.Call, a args) (string, error) {
				out, n := "", 0
				for i, p := range s.c.Pages {
					if u, text := s.At(i); n < 10 && strings.Contains(strings.ToLower(text), strings.ToLower(a.Query)) {
						n++
						out += fmt.Sprintf("\n%d. %s\n   %s\n   %s, %s\n", n, p.Title, u, p.Kind, p.Date.Format("2006-01-02"))
					}
				}
				return fmt.Sprintf("%d pages match.\n", n) + out, nil
			})},
		{Name: ToolOpen, Params: []scenario.Param{url, {Name: "page", Type: scenario.Integer, Optional: true, Min: 1}}, Run: open},
		{Name: ToolFind, Params: []scenario.Param{url, {Name: "text", Type: scenario.String}}, Run: open},
	}
}
