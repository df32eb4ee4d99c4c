package server

import (
	"context"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-eval/inquest/internal/compare"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/export"
	"github.com/inquest-eval/inquest/internal/export/report"
	"github.com/inquest-eval/inquest/internal/replay"
	"github.com/inquest-eval/inquest/scenario"
)

type comparisonQuery struct {
	OwnerQuery
	Labels    []string      `query:"label,explode" maxItems:"40"`
	Batches   []string      `query:"batch,explode" maxItems:"200" doc:"Whole ids. A label gets none of a named batch's runs."`
	Scenarios []string      `query:"scenario,explode" maxItems:"100" doc:"Keep only these, each as NAME or NAME@VERSION."`
	Size      scenario.Size `query:"size" enum:"full,small"`
	Split     string        `query:"split" enum:"development,validation,held-out"`
	Since     time.Time     `query:"since" doc:"Keep only the runs that started then or later."`
	Until     time.Time     `query:"until" doc:"Keep only the runs that started before."`
}

// A Comparison holds no held-out seed.
type Comparison struct {
	compare.Comparison
	Instances []compare.Instance `json:"instances" doc:"The graded runs by scenario and seed, from which pairs can be set side by side."`
}

func (s *Server) addComparisonRoutes() {
	register(s, User, operation("GET /comparison", "compareRuns", "Rank labels and batches, and test their differences seed by seed"), s.compareRuns)
	register(s, User, download("GET /comparison/report", "downloadComparison", "Download a comparison as one HTML file"), s.downloadComparison)
}

// believedRuns returns all stored runs but those that another account imported. An archive can
// call any seed held out, and would then hide it from everybody's reports.
func believedRuns(ctx context.Context, stored []event.Summary) []event.Summary {
	return slices.DeleteFunc(slices.Clone(stored), func(run event.Summary) bool {
		return run.Imported && run.Owner != "" && run.Owner != callerOf(ctx).ID
	})
}

func (s *Server) comparisonRequest(ctx context.Context, in *comparisonQuery) (compare.Request, error) {
	if len(in.Labels)+len(in.Batches) == 0 {
		return compare.Request{}, refuse(codeInvalid, "name at least one label or batch").at("query.label")
	}
	stored, err := s.config.Store.Runs(ctx, "")
	if err != nil {
		return compare.Request{}, err
	}
	owner := in.owner(ctx)
	sources, err := compare.Finder(func(name string) (runs []event.Summary, isLabel bool, err error) {
		isLabel = !slices.Contains(in.Batches, name)
		for i := range stored {
			if run := &stored[i]; (owner == nil || *owner == run.Owner) && (isLabel && run.Label == name || !isLabel && run.BatchID == name) {
				runs = append(runs, replay.ShowSummary(*run))
			}
		}
		if len(runs) == 0 {
			err = refuse(codeNotFound, "no run has the label or batch %.200q", name)
		}
		return runs, isLabel, err
	}).Sources(slices.Concat(in.Labels, in.Batches))
	return compare.Request{
		Sources: sources, Known: believedRuns(ctx, stored),
		Filter: compare.Filter{Scenarios: in.Scenarios, Size: in.Size, Split: in.Split, Since: in.Since, Until: in.Until},
	}, err
}

var codeIncomparable = newCode(http.StatusUnprocessableEntity, "incomparable")

func (s *Server) compareRuns(ctx context.Context, in *comparisonQuery) (*reply[Comparison], error) {
	return inTurn(ctx, s.chores, func() (*reply[Comparison], error) {
		request, err := s.comparisonRequest(ctx, in)
		if err != nil {
			return nil, err
		}
		var result Comparison
		if result.Comparison, err = compare.Of(request); err == nil {
			result.Instances, err = compare.Instances(request)
		}
		if err != nil {
			return nil, refuse(codeIncomparable, "%v", err)
		}
		return replyWith(result, nil)
	})
}

func (s *Server) downloadComparison(ctx context.Context, in *comparisonQuery) (*huma.StreamResponse, error) {
	return s.serveFile(ctx, func(w io.Writer) (file, error) {
		request, err := s.comparisonRequest(ctx, in)
		if err != nil {
			return file{}, err
		}
		page, err := report.OfComparison(export.NewHoldout(request.Known), request)
		if err != nil {
			return file{}, refuse(codeIncomparable, "%v", err)
		}
		return file{name: "inquest-comparison.html", mediaType: "text/html; charset=utf-8"}, page.Write(w)
	})
}
