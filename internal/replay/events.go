package replay

import (
	"cmp"
	"context"
	"slices"

	"github.com/inquest-eval/inquest/internal/archive"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/reasoning"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/scenario/draw"
)

// An Event is an event as a viewer may see it. Its hash covers the stored payload.
type Event struct {
	event.Event
	Payload event.Payload `json:"payload"`
	// Withheld is set if more of the payload will show once the run has ended.
	Withheld bool `json:"withheld,omitempty"`
}

// Started is a run's first payload as a viewer may see it.
type Started struct {
	*event.RunStarted
	// Seed is null if it is held out.
	Seed *draw.Seed `json:"seed"`
}

// ShowSeed returns nil for a seed that is held out.
func ShowSeed(placement event.Placement, seed draw.Seed) *draw.Seed {
	if placement.IsHeldOut() {
		return nil
	}
	return &seed
}

// Show takes out of an event a model's private reasoning and a held-out seed. While the run can go
// on, it also takes out what the graders found and what a scenario recorded beside a result.
func Show(run event.Summary, e event.Event) (Event, error) {
	payload, err := e.Decode()
	if err != nil {
		return Event{}, &event.Fault{Seq: e.Seq, Problem: err.Error()}
	}
	shown, open := Event{Event: e, Payload: payload}, !run.Closed()
	switch p := payload.(type) {
	case *event.RunStarted:
		shown.Payload = Started{RunStarted: p, Seed: ShowSeed(p.Placement, p.Seed)}
	case *event.ProviderReply:
		p.Text, p.Native = reasoning.Strip(p.Text), ""
	case *event.ToolResult:
		if open && len(p.Recorded) > 0 {
			p.Recorded, shown.Withheld = nil, true
		}
	case *event.RunChecked:
		if open {
			*p, shown.Withheld = event.RunChecked{}, true
		}
	case *event.RunJudged:
		if open {
			*p, shown.Withheld = event.RunJudged{}, true
		}
	}
	return shown, nil
}

// ShowSummary is [Show] for a summary. The caller must still not show a held-out seed.
func ShowSummary(run event.Summary) event.Summary {
	if !run.Closed() {
		run.FailedChecks, run.JudgeScore = nil, nil
	}
	return run
}

// A Query asks for some of a run's events.
type Query struct {
	After, Limit int
	// Types admits all if it is empty.
	Types []event.Type
	// MaxBytes bounds the payloads together, though a page always has room for one.
	MaxBytes int
}

// A Page is the answer to a [Query].
type Page struct {
	Events []Event `json:"events"`
	// Next is the After of the next page, and More says whether the log already goes past it.
	Next int  `json:"next"`
	More bool `json:"more"`
}

// Events returns a page of a run's log, as far as its summary goes.
func Events(ctx context.Context, log store.Reader, run event.Summary, query Query) (Page, error) {
	// Reading in steps keeps events from being read far past the bound. A filter that matches
	// little gives a short page, so that no request reads a whole long log.
	const step, mostRead = 100, 5000
	page, room := Page{Events: []Event{}, Next: query.After}, query.MaxBytes
	end := min(run.Events, query.After+mostRead)
reading:
	for page.Next < end && len(page.Events) < query.Limit {
		wanted := min(step, end-page.Next)
		if len(query.Types) == 0 {
			wanted = min(wanted, query.Limit-len(page.Events))
		}
		events, err := log.Events(ctx, run.RunID, page.Next, wanted)
		if err != nil {
			return Page{}, err
		}
		if len(events) == 0 {
			return Page{}, &event.Fault{Seq: page.Next + 1, Problem: "it is missing"}
		}
		for _, e := range events {
			if len(query.Types) == 0 || slices.Contains(query.Types, e.Type) {
				if room -= len(e.Payload); len(page.Events) == query.Limit || room < 0 && len(page.Events) > 0 {
					break reading
				}
				shown, err := Show(run, e)
				if err != nil {
					return Page{}, err
				}
				page.Events = append(page.Events, shown)
			}
			page.Next = e.Seq
		}
	}
	page.More = page.Next < run.Events
	return page, nil
}

// Blob returns content that one of a run's events names, if an archive would hold it. A service's
// data may hold what the agent has not found, so it waits for the run's end.
func Blob(ctx context.Context, log store.Reader, run event.Summary, seq int, digest event.Digest) ([]byte, error) {
	events, err := log.Events(ctx, run.RunID, seq-1, 1)
	if err != nil || len(events) == 0 {
		return nil, cmp.Or(err, store.ErrNotFound)
	}
	payload, err := events[0].Decode()
	if err != nil {
		return nil, err
	}
	if !run.Closed() {
		result, isResult := payload.(*event.ToolResult)
		if !isResult {
			return nil, store.ErrNotFound
		}
		result.Dumps = nil
	}
	if !slices.Contains(archive.Blobs(payload), digest) {
		return nil, store.ErrNotFound
	}
	return log.Blob(ctx, digest)
}
