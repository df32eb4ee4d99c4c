package analysis

import (
	"slices"

	"github.com/inquest-eval/inquest/internal/event"
)

// A Follower analyses a run while its log grows. What it returns stays as it is when later events
// come. It is not safe for concurrent use.
type Follower struct{ fold *fold }

// NewFollower starts before a run's first event.
func NewFollower() Follower { return Follower{newFold()} }

// Apply takes in the next event.
func (f Follower) Apply(e event.Event, payload event.Payload) { f.fold.apply(e, payload) }

// Run is [Of] so far. It says nothing of the hidden checks while the run can still go on.
func (f Follower) Run() Run {
	shown := *f.fold
	if !shown.summary.Closed() {
		shown.grade = grade{}
	}
	return shown.result()
}

// A History is an [Investigation] with every version of each record, from which the graph at any
// event follows.
type History struct {
	Hypotheses  []Hypothesis      `json:"hypotheses"`
	Evidence    []EvidenceHistory `json:"evidence"`
	NextActions []NextAction      `json:"next_actions"`
}

// An EvidenceHistory is one record's versions, in order. Each replaces the one before, links and all.
type EvidenceHistory struct {
	ID       string            `json:"id"`
	Versions []EvidenceVersion `json:"versions"`
}

// An EvidenceVersion is a record of [Evidence] as one call left it.
type EvidenceVersion struct {
	Event   int      `json:"event"`
	Ref     int      `json:"ref"`
	Tool    string   `json:"tool"`
	Quote   string   `json:"quote"`
	Note    string   `json:"note,omitempty"`
	Sources []string `json:"sources,omitempty"`
	// Supports and Refutes hold the ids of hypotheses.
	Supports []string `json:"supports,omitempty"`
	Refutes  []string `json:"refutes,omitempty"`
}

// History returns all that the agent has written in its ledger.
func (f Follower) History() History {
	n := &f.fold.notebook
	history := History{Hypotheses: slices.Clone(n.Hypotheses), Evidence: []EvidenceHistory{}, NextActions: n.NextActions}
	for _, record := range n.Evidence {
		history.Evidence = append(history.Evidence, EvidenceHistory{ID: record.ID, Versions: n.versions[record.ID]})
	}
	return history
}
