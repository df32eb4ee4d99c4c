package browser_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/browser"
	"github.com/inquest-eval/inquest/scenario/company"
	"github.com/inquest-eval/inquest/scenario/draw"
)

var sharedCache string

func TestMain(m *testing.M) {
	var err error
	if sharedCache, err = os.MkdirTemp("", "browser"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(sharedCache)
	m.Run()
}

const specText = "The hop uses fold_multiplier 0x1f3a9c44d2e07b65.\nIt was agreed in commit 9be41c07aa52d3f8e6b1."

var urlPattern = regexp.MustCompile(`https://wiki\.\S+/[0-9a-f]{12}`)

func cellNames(n int) []string {
	stream := draw.Seed(0).Stream("cells")
	names := make([]string, n)
	for i := range names {
		names[i] = stream.Text("abcdefghjkmnpqrstuvwxyz", 2) + stream.Text("23456789", 1) + stream.Text("abcdefghjkmnpqrstuvwxyz", 5)
	}
	return names
}

func configFor(seed draw.Seed) browser.Config {
	firm := company.New(seed.Stream("company"))
	author, date := firm.People[9], time.Date(2024, time.May, 6, 10, 0, 0, 0, time.UTC)
	mentions := cellNames(704)
	var ledger strings.Builder
	for i := range 400 {
		fmt.Fprintf(&ledger, "Entry %d of the ledger is naïve about the café.\n", i)
	}
	return browser.Config{
		Stream: seed.Stream("browser"), Company: firm, Mentions: mentions, BulkBytes: 2 << 20, CacheDir: sharedCache,
		Pages: []browser.Page{
			{
				Kind: browser.Spec, Key: "spec", Title: "RS-48213: Folding at the third hop", Author: author, Date: date,
				Passages: []browser.Passage{{Heading: "4.2 Constants", Text: specText}, {Heading: "Cells", Text: mentions[0]}},
			},
			{
				Kind: browser.Erratum, Key: "erratum", Title: "ERR-592041: Wrong multiplier", Author: author, Date: date,
				Fields:   []browser.Field{{Name: "Specification", Value: "RS-48213"}, {Name: "Status", Value: "Verified"}},
				Passages: []browser.Passage{{Heading: "Correction", Text: "See {{link:spec}}. It concerns " + mentions[0] + "."}},
			},
			{
				Kind: browser.Wiki, Key: "long", Title: "The ledger", Author: author, Date: date,
				Passages: []browser.Passage{{Text: ledger.String()}, {Heading: "End", Text: "A zeppelin (at last)."}},
			},
		},
	}
}

func manySpecs(config browser.Config, n int) []browser.Page {
	var pages []browser.Page
	for i, number := range browser.Numbers(config.Stream.Fork("specs"), browser.Spec, n) {
		page := config.Pages[0]
		page.Key, page.Title = fmt.Sprint("spec", i), number+": Planted"
		page.Passages = []browser.Passage{{Heading: "Constants", Text: strings.Repeat("Some words about a hop. ", 25)}}
		pages = append(pages, page)
	}
	return pages
}

func open(t testing.TB, config browser.Config) *browser.Site {
	t.Helper()
	site, err := browser.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return site
}

type args map[string]any

func call(site *browser.Site, name string, a args) (string, error) {
	encoded, err := json.Marshal(a)
	if err != nil {
		return "", err
	}
	for _, tool := range site.Tools() {
		if tool.Name == name {
			return tool.Run(&scenario.Call{Tool: name, Args: encoded})
		}
	}
	return "", fmt.Errorf("no tool %s", name)
}

func mustCall(t testing.TB, site *browser.Site, name string, a args) string {
	t.Helper()
	out, err := call(site, name, a)
	if err != nil {
		t.Fatalf("%s %v: %v", name, a, err)
	}
	return out
}

func search(t testing.TB, site *browser.Site, query string) string {
	t.Helper()
	return mustCall(t, site, browser.ToolSearch, args{"query": query})
}

// hits returns the addresses of a search's results, in order.
func hits(t testing.TB, site *browser.Site, query string) []string {
	t.Helper()
	var urls []string
	for _, result := range strings.Split(search(t, site, query), "\n\n")[1:] {
		urls = append(urls, urlPattern.FindString(result))
	}
	return urls
}

// matches returns how many pages hold every word of a query.
func matches(t testing.TB, site *browser.Site, query string) int {
	t.Helper()
	var n int
	_, _ = fmt.Sscanf(search(t, site, query), "%d page", &n) // "No page matches" leaves it at 0.
	return n
}
