package server

import (
	"context"
	"slices"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
)

// commandLine stands for the owner of the runs that no account started.
const commandLine = "command-line"

var (
	outcomes   = []event.Outcome{event.Completed, event.GaveUp, event.BudgetExhausted, event.Failed, event.Cancelled}
	unfinished = []store.Status{store.Queued, store.Running, store.Paused}
)

// An OwnerQuery narrows what the caller may see.
type OwnerQuery struct {
	Owner string `query:"owner" maxLength:"64" doc:"An account's id, or command-line. A user sees only their own runs in any case."`
}

// owner returns nil for everybody.
func (q OwnerQuery) owner(ctx context.Context) *string {
	switch caller := callerOf(ctx); {
	case !caller.IsAdmin() && (q.Owner == "" || q.Owner == caller.ID):
		return &caller.ID
	case !caller.IsAdmin():
		return new("nobody")
	case q.Owner == "":
		return nil
	case q.Owner == commandLine:
		return new("")
	}
	return &q.Owner
}

// A RunQuery selects runs.
type RunQuery struct {
	OwnerQuery
	Search   string `query:"search" maxLength:"200" doc:"Text that the id, label, agent or scenario holds, in any case."`
	Batch    string `query:"batch" maxLength:"64"`
	Scenario string `query:"scenario" maxLength:"200"`
	Suite    string `query:"suite" maxLength:"200"`
	Agent    string `query:"agent" maxLength:"400"`
	Label    string `query:"label" maxLength:"400"`
	Passed   string `query:"passed" enum:"true,false"`
	Deleted  bool   `query:"deleted" doc:"Take the deleted runs in place of the others."`
}

func (q RunQuery) filter(ctx context.Context) store.RunFilter {
	filter := store.RunFilter{
		Owner: q.owner(ctx), Search: q.Search, BatchID: q.Batch, Scenario: q.Scenario, Suite: q.Suite, Agent: q.Agent, Label: q.Label, Deleted: q.Deleted,
	}
	if q.Passed != "" {
		filter.Passed = new(q.Passed == "true")
	}
	return filter
}

// A PageQuery asks for one page of a list.
type PageQuery struct {
	Limit  int `query:"limit" default:"50" minimum:"1" maximum:"500"`
	Offset int `query:"offset" minimum:"0" maximum:"1000000000"`
}

type runListQuery struct {
	RunQuery
	PageQuery
	Status []string      `query:"status,explode" maxItems:"10" enum:"queued,running,paused,interrupted,ended,completed,gave_up,budget_exhausted,failed,cancelled" doc:"Statuses and outcomes, of which a run must have one."`
	Sort   store.RunSort `query:"sort" default:"start" enum:"start,score,scenario,label,agent,active_time,tool_calls,tokens"`
	Order  string        `query:"order" default:"desc" enum:"asc,desc"`
}

// A RunList is one page of the Total runs that match.
type RunList struct {
	Runs  []Run `json:"runs"`
	Total int   `json:"total"`
}

// RunCounts says how far some runs have got. The statuses and outcomes add up to the total.
type RunCounts struct {
	Total           int `json:"total"`
	Passed          int `json:"passed"`
	Queued          int `json:"queued"`
	Running         int `json:"running"`
	Paused          int `json:"paused"`
	Interrupted     int `json:"interrupted"`
	Completed       int `json:"completed"`
	GaveUp          int `json:"gave_up"`
	BudgetExhausted int `json:"budget_exhausted"`
	Failed          int `json:"failed"`
	Cancelled       int `json:"cancelled"`
}

func (s *Server) addRunListRoutes() {
	register(s, User, operation("GET /runs", "listRuns", "List runs"), s.listRuns)
	register(s, User, operation("GET /runs/counts", "countRuns", "Count runs by status and outcome"),
		func(ctx context.Context, in *RunQuery) (*reply[RunCounts], error) {
			stored, err := s.config.Store.CountRuns(ctx, in.filter(ctx))
			if err != nil {
				return nil, err
			}
			open, err := s.openRuns(ctx, in.filter(ctx))
			return replyWith(countRuns(stored, open), err)
		})
	register(s, User, operation("GET /runs/facets", "getRunFacets", "List the values that filters can take"),
		func(ctx context.Context, in *RunQuery) (*reply[store.Facets], error) {
			return replyWith(s.config.Store.RunFacets(ctx, in.filter(ctx)))
		})
}

func (s *Server) listRuns(ctx context.Context, in *runListQuery) (*reply[RunList], error) {
	filter := in.filter(ctx)
	filter.Sort, filter.Descending = in.Sort, in.Order == "desc"
	for _, outcome := range outcomes {
		if slices.Contains(in.Status, string(outcome)) || slices.Contains(in.Status, string(Ended)) {
			filter.Statuses = append(filter.Statuses, store.Status(outcome))
		}
	}
	list := s.config.Store.ListRuns
	if slices.ContainsFunc(in.Status, func(status string) bool {
		return status != string(Ended) && !slices.Contains(outcomes, event.Outcome(status))
	}) {
		list = func(ctx context.Context, filter store.RunFilter) (store.RunPage, error) {
			return s.listOpen(ctx, filter, in.Status)
		}
	}
	filter.Limit, filter.Offset = in.Limit, in.Offset
	page, err := list(ctx, filter)
	if err != nil {
		return nil, err
	}
	runs, err := s.showRuns(ctx, page.Runs)
	return replyWith(RunList{Runs: runs, Total: page.Total}, err)
}

// listOpen adds the unfinished runs of some statuses, which the store alone cannot tell apart, to
// those of the filter's outcomes.
func (s *Server) listOpen(ctx context.Context, filter store.RunFilter, wanted []string) (store.RunPage, error) {
	open, err := s.openRuns(ctx, filter)
	if err != nil {
		return store.RunPage{}, err
	}
	unwanted := map[string]bool{}
	for _, run := range open {
		if !slices.Contains(wanted, string(run.status)) {
			unwanted[run.id] = true
		}
	}
	limit, offset := filter.Limit, filter.Offset
	filter.Statuses = slices.Concat(filter.Statuses, unfinished)
	counts, err := s.config.Store.CountRuns(ctx, filter)
	total := max(counts.Total-len(unwanted), 0)
	if err != nil || offset >= total {
		return store.RunPage{Total: total}, err
	}
	filter.Limit, filter.Offset = offset+limit+len(unwanted), 0
	ids, err := s.config.Store.RunIDs(ctx, filter)
	if ids = slices.DeleteFunc(ids, func(id string) bool { return unwanted[id] }); offset >= len(ids) {
		return store.RunPage{Total: total}, err
	}
	filter.IDs, filter.Limit = ids[offset:min(offset+limit, len(ids))], 0
	page, err := s.config.Store.ListRuns(ctx, filter)
	return store.RunPage{Runs: page.Runs, Total: total}, err
}

// An openRun has no outcome.
type openRun struct {
	id, batchID string
	status      RunStatus
}

func (s *Server) openRuns(ctx context.Context, filter store.RunFilter) ([]openRun, error) {
	filter.Statuses, filter.Limit, filter.Offset = unfinished, 0, 0
	page, err := s.config.Store.ListRuns(ctx, filter)
	if err != nil {
		return nil, err
	}
	statuses, err := s.statuses(ctx, page.Runs)
	open := make([]openRun, len(statuses))
	for i, status := range statuses {
		open[i] = openRun{id: page.Runs[i].RunID, batchID: page.Runs[i].BatchID, status: status}
	}
	return open, err
}

func countRuns(stored store.RunCounts, open []openRun) RunCounts {
	of := func(outcome event.Outcome) int { return stored.ByStatus[store.Status(outcome)] }
	by := map[RunStatus]int{}
	for _, run := range open {
		by[run.status]++
	}
	return RunCounts{
		Total: stored.Total, Passed: stored.Passed, Queued: by[Queued], Running: by[Running], Paused: by[Paused], Interrupted: by[Interrupted],
		Completed: of(event.Completed), GaveUp: of(event.GaveUp), BudgetExhausted: of(event.BudgetExhausted), Failed: of(event.Failed), Cancelled: of(event.Cancelled),
	}
}
