package server

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-eval/inquest/internal/archive"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/export"
	"github.com/inquest-eval/inquest/internal/export/formats"
	"github.com/inquest-eval/inquest/internal/export/training"
	"github.com/inquest-eval/inquest/internal/replay"
)

var codeNothingToExport = newCode(http.StatusUnprocessableEntity, "nothing_to_export")

// A FormatQuery says what to write.
type FormatQuery struct {
	Format      string `query:"format" default:"archive" enum:"archive,telemetry,html,csv,atif,sft,dpo"`
	Transcripts bool   `query:"transcripts" doc:"With sft, write whole transcripts in place of steps."`
}

type exportQuery struct {
	FormatQuery
	Runs    []string `query:"run,explode" maxItems:"400"`
	Batches []string `query:"batch,explode" maxItems:"20"`
	Each    bool     `query:"each" doc:"With html, write a report of each run in place of a comparison."`
}

func (s *Server) addExportRoutes() {
	register(s, User, download("GET /export", "exportRuns", "Download runs. A format that has a file for each gives a ZIP file of several"), s.exportRuns)
	register(s, User, download("GET /runs/{run}/export", "exportRun", "Download a run, which may be live"), func(ctx context.Context, in *struct {
		RunPath
		FormatQuery
	}) (*huma.StreamResponse, error) {
		return s.exportRuns(ctx, &exportQuery{FormatQuery: in.FormatQuery, Runs: []string{in.RunID}})
	})
}

// findExported returns each run once.
func (s *Server) findExported(ctx context.Context, in *exportQuery) ([]event.Summary, error) {
	var runs []event.Summary
	for _, id := range in.Runs {
		run, err := s.findRun(ctx, id)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	for _, id := range in.Batches {
		batch, err := s.findBatch(ctx, id)
		if err != nil {
			return nil, err
		}
		runs = append(runs, batch...)
	}
	if len(runs) == 0 {
		return nil, refuse(codeInvalid, "name at least one run or batch").at("query.run")
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(runs, func(run event.Summary) bool {
		repeated := seen[run.RunID]
		seen[run.RunID] = true
		return repeated
	}), nil
}

func (s *Server) exportRuns(ctx context.Context, in *exportQuery) (*huma.StreamResponse, error) {
	runs, runsErr := s.findExported(ctx, in)
	format, formatErr := formats.Find(in.Format)
	switch err := cmp.Or(runsErr, formatErr); {
	case err != nil:
		return nil, err
	case in.Transcripts && format.Name != formats.SFT:
		return nil, refuse(codeInvalid, "transcripts goes with the format %s", formats.SFT).at("query.transcripts")
	case in.Each && format.Joint && !format.Each:
		return nil, refuse(codeInvalid, "the format %s writes one file", format.Name).at("query.each")
	case format.IsWhole() && !callerOf(ctx).IsAdmin() && slices.ContainsFunc(runs, func(run event.Summary) bool { return run.IsHeldOut() && !run.Imported }):
		return nil, refuse(codeHeldOut, "the format %s holds a run's seed, so only an administrator may have it of a held-out run", format.Name)
	}
	var remarks strings.Builder
	exporter := &formats.Exporter{
		Format: format, Source: export.Source{Log: s.config.Store}, Transcripts: in.Transcripts,
		PlatformVersion: s.config.Version, Scenarios: s.config.Catalog.Scenarios, CacheDir: s.config.Cache, Remarks: &remarks,
	}
	several := len(runs) > 1 || len(in.Batches) > 0
	return s.serveFile(ctx, func(w io.Writer) (made file, err error) {
		if runs, err = s.admitExported(ctx, exporter, runs); err != nil {
			return made, err
		}
		made = file{name: "inquest-" + runs[0].RunID + "-" + format.Name + format.Extension, mediaType: format.MediaType}
		if several {
			made.name = "inquest-" + format.Name + format.Extension
		}
		if several && (in.Each || !format.Joint) {
			made, err = file{name: "inquest-" + format.Name + "-files.zip", mediaType: "application/zip"}, writeEach(ctx, w, exporter, runs)
		} else {
			err = exporter.Write(ctx, w, runs)
		}
		if incomparable, ok := errors.AsType[*formats.IncomparableError](err); ok {
			err = refuse(codeIncomparable, "%v; several runs make a comparison, so ask for each=true to get a report of each", incomparable)
		}
		made.remarks = strings.TrimSpace(remarks.String() + exporter.Tally.SkippedRuns.Describe("run") + " " + exporter.Tally.SkippedSteps.Describe("step"))
		if errors.Is(err, training.ErrNoExamples) {
			err = refuse(codeNothingToExport, "%s", strings.TrimSpace(err.Error()+". "+made.remarks))
		}
		return made, err
	})
}

func (s *Server) admitExported(ctx context.Context, exporter *formats.Exporter, runs []event.Summary) ([]event.Summary, error) {
	if exporter.IsWhole() {
		return runs, nil
	}
	stored, err := s.config.Store.Runs(ctx, "")
	if err != nil {
		return nil, err
	}
	exporter.Source.Holdout = export.NewHoldout(believedRuns(ctx, stored), runs)
	for i, run := range runs {
		runs[i] = replay.ShowSummary(run)
	}
	if runs = exporter.Admit(runs); len(runs) == 0 {
		return nil, refuse(codeNothingToExport, "none of those runs can be written as %s. %s", exporter.Name, exporter.Tally.SkippedRuns.Describe("run"))
	}
	return runs, nil
}

func writeEach(ctx context.Context, w io.Writer, exporter *formats.Exporter, runs []event.Summary) error {
	bundle := zip.NewWriter(w)
	for _, run := range runs {
		name, err := archive.PathIn("", run.RunID, exporter.Extension)
		if err != nil {
			return err
		}
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: run.StartedAt}
		if exporter.Extension == archive.Extension {
			header.Method = zip.Store
		}
		member, err := bundle.CreateHeader(header)
		if err == nil {
			err = exporter.Write(ctx, member, []event.Summary{run})
		}
		if err != nil {
			return err
		}
	}
	return bundle.Close()
}
