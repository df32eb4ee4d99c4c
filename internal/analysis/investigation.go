package analysis

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/scenario/ledger"
)

// An Investigation is the graph that the agent wrote in its ledger. Calls that the ledger
// refused are not in it.
type Investigation struct {
	Hypotheses  []Hypothesis `json:"hypotheses"`
	Evidence    []Evidence   `json:"evidence"`
	Links       []Link       `json:"links"`
	NextActions []NextAction `json:"next_actions"`
}

// A Hypothesis is its latest revision, with all of them in order.
type Hypothesis struct {
	ID string `json:"id"`
	Revision
	Revisions []Revision `json:"revisions"`
}

// A Revision is where a hypothesis stood after one call.
type Revision struct {
	Event      int           `json:"event"`
	Statement  string        `json:"statement"`
	Status     ledger.Status `json:"status"`
	Confidence float64       `json:"confidence"`
	Subject    string        `json:"subject,omitempty"`
	Cause      string        `json:"cause,omitempty"`
}

// Evidence is the latest version of a record whose quote the ledger checked.
type Evidence struct {
	ID string `json:"id"`
	// Ref is the call whose result it quotes, and Tool is that call's.
	Ref   int    `json:"ref"`
	Tool  string `json:"tool"`
	Quote string `json:"quote"`
	Note  string `json:"note,omitempty"`
	// Sources are those that the ledger told the agent of.
	Sources []string `json:"sources,omitempty"`
	// Events are the calls that recorded and revised it.
	Events []int `json:"events"`
}

// A Link is an edge from evidence to a hypothesis.
type Link struct {
	Evidence   string   `json:"evidence"`
	Hypothesis string   `json:"hypothesis"`
	Relation   Relation `json:"relation"`
	Event      int      `json:"event"`
}

// Relation is the side that evidence takes.
type Relation string

// The two sides.
const (
	Supports Relation = "supports"
	Refutes  Relation = "refutes"
)

// A NextAction is what the agent said that it would do.
type NextAction struct {
	Event int    `json:"event"`
	Text  string `json:"text"`
}

// A notebook follows the ledger's tools.
type notebook struct {
	Investigation
	hypothesisAt, evidenceAt map[string]int
	linksOf                  map[string][]Link
	toolOf                   map[int]string
	// versions holds every version of each record, by its id.
	versions map[string][]EvidenceVersion
}

func newNotebook() notebook {
	return notebook{
		Investigation: Investigation{Hypotheses: []Hypothesis{}, Evidence: []Evidence{}, Links: []Link{}, NextActions: []NextAction{}},
		hypothesisAt:  map[string]int{}, evidenceAt: map[string]int{}, linksOf: map[string][]Link{}, toolOf: map[int]string{},
		versions: map[string][]EvidenceVersion{},
	}
}

func isLedgerTool(tool string) bool {
	return tool == ledger.ToolHypothesis || tool == ledger.ToolEvidence || tool == ledger.ToolNextAction
}

// ledgerArgs are the arguments of all the ledger's tools.
type ledgerArgs struct {
	Revision
	ID, Quote, Note, Text string
	Ref                   float64
	Supports, Refutes     []string
}

func (n *notebook) observe(s step) {
	n.toolOf[s.Ref] = s.Tool
	var args ledgerArgs
	if !isLedgerTool(s.Tool) || s.Refused || json.Unmarshal(s.Args, &args) != nil {
		return
	}
	switch s.Tool {
	case ledger.ToolHypothesis:
		// An imported log may hold what no tool would have accepted.
		if args.Event = s.Ref; slices.Contains([]ledger.Status{ledger.Open, ledger.Supported, ledger.Rejected}, args.Status) {
			n.revise(args.ID, args.Revision)
		}
	case ledger.ToolEvidence:
		n.cite(s, args)
	case ledger.ToolNextAction:
		n.NextActions = append(n.NextActions, NextAction{Event: s.Ref, Text: args.Text})
	}
}

func (n *notebook) revise(id string, revision Revision) {
	h := entry(&n.Hypotheses, n.hypothesisAt, id)
	revision.Subject = cmp.Or(strings.TrimSpace(revision.Subject), h.Subject)
	revision.Cause = cmp.Or(revision.Cause, h.Cause)
	*h = Hypothesis{ID: id, Revision: revision, Revisions: append(h.Revisions, revision)}
}

var toldSources = regexp.MustCompile(`Sources: \[([^\]]*)\]\.$`)

func (n *notebook) cite(s step, args ledgerArgs) {
	record := entry(&n.Evidence, n.evidenceAt, args.ID)
	quoted := int(args.Ref)
	*record = Evidence{ID: args.ID, Ref: quoted, Tool: n.toolOf[quoted], Quote: args.Quote, Note: args.Note, Events: append(record.Events, s.Ref)}
	if told := toldSources.FindStringSubmatch(s.Output); told != nil {
		record.Sources = strings.Fields(told[1])
	}
	var links []Link
	link := func(relation Relation, hypotheses []string) {
		for _, id := range sortedSet(hypotheses) {
			links = append(links, Link{Evidence: args.ID, Hypothesis: id, Relation: relation, Event: s.Ref})
		}
	}
	link(Supports, args.Supports)
	link(Refutes, args.Refutes)
	n.linksOf[args.ID] = links
	n.versions[args.ID] = append(n.versions[args.ID], EvidenceVersion{
		Event: s.Ref, Ref: quoted, Tool: record.Tool, Quote: args.Quote, Note: args.Note, Sources: record.Sources,
		Supports: sortedSet(args.Supports), Refutes: sortedSet(args.Refutes),
	})
}

func (n *notebook) investigation() Investigation {
	graph := n.Investigation
	graph.Hypotheses, graph.Evidence = slices.Clone(n.Hypotheses), slices.Clone(n.Evidence)
	for _, record := range n.Evidence {
		graph.Links = append(graph.Links, n.linksOf[record.ID]...)
	}
	return graph
}

// entry returns the item with an id, which it appends if there is none.
func entry[T any](items *[]T, index map[string]int, id string) *T {
	if _, known := index[id]; !known {
		index[id] = len(*items)
		*items = append(*items, *new(T))
	}
	return &(*items)[index[id]]
}

func sortedSet[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
