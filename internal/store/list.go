package store

import (
	"context"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
)

// A Lister is the part of a store that answers for many runs at once, and reads no log.
type Lister interface {
	// ListRuns returns one page of the runs that match.
	ListRuns(ctx context.Context, filter RunFilter) (RunPage, error)
	// RunIDs is ListRuns for the ids alone.
	RunIDs(ctx context.Context, filter RunFilter) ([]string, error)
	// CountRuns counts all the runs that match, whatever the filter's page.
	CountRuns(ctx context.Context, filter RunFilter) (RunCounts, error)
	// RunFacets returns the values that occur among all the runs that match.
	RunFacets(ctx context.Context, filter RunFilter) (Facets, error)
	// ListBatches returns one page of the batches that have a run that matches, newest first. It
	// counts only such runs.
	ListBatches(ctx context.Context, filter RunFilter) (BatchPage, error)
	// Lengths returns how many events each of some runs has. It leaves out a run that is not stored.
	Lengths(ctx context.Context, runIDs []string) (map[string]int, error)
}

// A Status is an [event.Outcome], or one of the three of a run that has none.
type Status string

// The statuses of an unfinished run.
const (
	Queued Status = "queued"
	// Running is also the status of a run whose driver has died; see [Control.Claimed].
	Running Status = "running"
	Paused  Status = "paused"
)

// StatusOf returns where a run stands.
func StatusOf(run event.Summary) Status {
	switch {
	case run.Finished():
		return Status(*run.Outcome)
	case run.Paused:
		return Paused
	case run.Events == 1:
		return Queued
	}
	return Running
}

// A RunSort names what runs are ordered by. Ties go by start, and unknown values come last.
type RunSort string

// The orders of a list.
const (
	ByStart      RunSort = "start"
	ByScore      RunSort = "score"
	ByScenario   RunSort = "scenario"
	ByLabel      RunSort = "label"
	ByAgent      RunSort = "agent"
	ByActiveTime RunSort = "active_time"
	ByToolCalls  RunSort = "tool_calls"
	ByTokens     RunSort = "tokens"
)

// A RunFilter selects runs. The zero filter takes all that are not deleted, oldest first.
type RunFilter struct {
	// Owner is nil for everybody's runs, and points to "" for those of the command line.
	Owner                                  *string
	BatchID, Scenario, Suite, Agent, Label string
	// IDs takes only these runs, of which there are at most a page.
	IDs []string
	// Statuses takes runs that have any of them.
	Statuses []Status
	Passed   *bool
	// Deleted takes the deleted runs in place of the others.
	Deleted bool
	// Search is text that the id, label, agent or scenario holds, in any case.
	Search string

	Sort       RunSort
	Descending bool
	// Limit is no limit if it is zero.
	Limit, Offset int
}

// A RunPage is some of the Total runs that match a filter.
type RunPage struct {
	Runs  []event.Summary
	Total int
}

// RunCounts says how far some runs have got.
type RunCounts struct {
	Total    int            `json:"total"`
	Passed   int            `json:"passed"`
	ByStatus map[Status]int `json:"by_status"`
}

// Facets are the values that a filter can take, each sorted.
type Facets struct {
	Scenarios []string `json:"scenarios"`
	Suites    []string `json:"suites"`
	Agents    []string `json:"agents"`
	Labels    []string `json:"labels"`
}

// A Batch is the runs of one request, at a glance.
type Batch struct {
	ID        string    `json:"id"`
	Owner     string    `json:"owner,omitempty"`
	StartedAt time.Time `json:"started_at"`
	RunCounts
	Facets
}

// A BatchPage is some of the Total batches that match a filter.
type BatchPage struct {
	Batches []Batch
	Total   int
}
