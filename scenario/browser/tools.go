package browser

import "github.com/inquest-eval/inquest/scenario"

// The names of the browser's tools.
const (
	ToolSearch = "browser_search"
	ToolOpen   = "browser_open"
	ToolFind   = "browser_find"
)

type searchArgs struct {
	Query string `json:"query"`
}

type openArgs struct {
	URL  string `json:"url"`
	Page *int   `json:"page"`
}

type findArgs struct {
	URL  string `json:"url"`
	Text string `json:"text"`
}

// Tools returns the tools through which an agent searches and reads the site.
func (s *Site) Tools() []scenario.Tool {
	url := scenario.Param{Name: "url", Type: scenario.String, Description: "The document's address.", Min: 1, Max: 500}
	return []scenario.Tool{
		{
			Name: ToolSearch,
			Description: "Search the company's intranet: wiki, issues, specifications, errata, postmortems and chat. " +
				"Gives the ten best pages, those with every word first. Names, identifiers and document numbers work best.",
			Params: []scenario.Param{
				{Name: "query", Type: scenario.String, Description: "A few words, in any case. There are no operators.", Min: 1, Max: 300},
			},
			Run: scenario.Handler(func(_ *scenario.Call, args searchArgs) (string, error) {
				return s.search(args.Query)
			}),
		},
		{
			Name:        ToolOpen,
			Description: "Read a document on the intranet. A long one comes in pages of about 6,000 characters.",
			Params: []scenario.Param{
				url,
				{Name: "page", Type: scenario.Integer, Description: "Which page to show; 1 by default.", Optional: true, Min: 1, Max: 1000},
			},
			Run: scenario.Handler(func(_ *scenario.Call, args openArgs) (string, error) {
				if args.Page == nil {
					return s.show(args.URL, 1)
				}
				return s.show(args.URL, *args.Page)
			}),
		},
		{
			Name:        ToolFind,
			Description: "Find text in one document on the intranet. Gives up to 20 matches, each with some context and its page number.",
			Params: []scenario.Param{
				url,
				{Name: "text", Type: scenario.String, Description: "Literal text, in any case.", Min: 1, Max: 200},
			},
			Run: scenario.Handler(func(_ *scenario.Call, args findArgs) (string, error) {
				return s.find(args.URL, args.Text)
			}),
		},
	}
}
