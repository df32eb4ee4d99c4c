package server

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/inquest-eval/inquest/internal/archive"
	"github.com/inquest-eval/inquest/internal/verify"
)

// The limits on an archive that is uploaded. The command line takes larger ones.
const (
	MaxUploadBytes   = 256 << 20
	MaxUnpackedBytes = 1 << 30
	uploadPatience   = 10 * time.Minute
)

var (
	codeArchiveRefused = newCode(http.StatusUnprocessableEntity, "archive_refused")
	codeNoSandbox      = newCode(http.StatusServiceUnavailable, "no_sandbox")
)

// An Import says what came of an archive.
type Import struct {
	Run          RunDetail     `json:"run"`
	AddedEvents  int           `json:"added_events" doc:"Zero if the server already had the run."`
	Verification verify.Report `json:"verification"`
}

type upload struct {
	LogOnly bool `query:"log_only" doc:"Take the score on trust, and so use no sandbox. Only an administrator may."`
	request *http.Request
	w       http.ResponseWriter
}

// Resolve leaves the body unread, which huma would hold in memory.
func (u *upload) Resolve(ctx huma.Context) []error {
	u.request, u.w = humago.Unwrap(ctx)
	return nil
}

func (s *Server) addImportRoutes() {
	register(s, User, operation("POST /runs/{run}/verify", "verifyRun", "Check a run's log and recompute its score"), s.verifyRun)
	op := creation("POST /runs/import", "importRun", "Verify an archive, and store its run as the caller's")
	op.MaxBodyBytes = MaxUploadBytes
	op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		"application/zip": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
	}}
	register(s, User, op, s.importRun)
}

// checked runs a check in its turn. A server whose workers are elsewhere may have no sandbox.
func (s *Server) checked(ctx context.Context, logOnly bool, check func(verify.Verifier) (verify.Report, error)) (verify.Report, error) {
	return inTurn(ctx, s.chores, func() (verify.Report, error) {
		report, err := check(verify.Verifier{
			Store: s.config.Store, Backend: s.config.Backend, Scenarios: s.config.Catalog.Scenarios, CacheDir: s.config.Cache, Progress: io.Discard, LogOnly: logOnly,
		})
		if err != nil && !logOnly && ctx.Err() == nil {
			for _, finding := range s.config.Backend.Diagnose(ctx) {
				if !finding.OK {
					s.log.ErrorContext(ctx, "cannot recompute a score", "error", err)
					return report, refuse(codeNoSandbox, "this server cannot start a sandbox (%s), so it can check only the log, with log_only", finding.Name)
				}
			}
		}
		return report, err
	})
}

func (s *Server) verifyRun(ctx context.Context, in *struct {
	RunPath
	LogOnly bool `query:"log_only" doc:"Do not recompute the score, and so use no sandbox."`
}) (*reply[verify.Report], error) {
	run, err := s.findRun(ctx, in.RunID)
	if err != nil {
		return nil, err
	}
	return replyWith(s.checked(ctx, in.LogOnly, func(v verify.Verifier) (verify.Report, error) { return v.Verify(ctx, run) }))
}

// receive stores the body, and returns its length.
func (u *upload) receive(into *scratch) (int64, error) {
	tooLarge := refuse(codeTooLarge, "an archive may have %d MiB, and unpack to %d MiB; use inquest import for a larger one", MaxUploadBytes>>20, MaxUnpackedBytes>>20)
	if u.request.ContentLength > MaxUploadBytes {
		return 0, tooLarge
	}
	_ = http.NewResponseController(u.w).SetReadDeadline(time.Now().Add(uploadPatience)) // A broken connection fails the read.
	size, err := io.Copy(into, io.LimitReader(u.request.Body, MaxUploadBytes+1))
	if _, ours := errors.AsType[*fs.PathError](err); ours {
		return 0, err
	} else if err != nil {
		return 0, refuse(codeMalformed, "the upload was broken off, or took more than %v", uploadPatience)
	}
	_ = http.NewResponseController(u.w).SetReadDeadline(time.Time{}) // Its passing would cancel the request.
	if size > MaxUploadBytes {
		return 0, tooLarge
	}
	container, err := zip.NewReader(into, size)
	if err != nil {
		return 0, refuse(codeArchiveRefused, "the body is not a ZIP file; send the archive itself, as inquest export wrote it")
	}
	room := uint64(MaxUnpackedBytes)
	for _, member := range container.File {
		if member.UncompressedSize64 > room {
			return 0, tooLarge
		}
		room -= member.UncompressedSize64
	}
	return size, nil
}

func (s *Server) importRun(ctx context.Context, in *upload) (*reply[Import], error) {
	// A score that is taken on trust would count like any other on an administrator's leaderboard.
	if in.LogOnly && !callerOf(ctx).IsAdmin() {
		return nil, refuse(codeForbidden, "only an administrator may import a score without recomputing it").at("query.log_only")
	}
	held, err := s.newScratch(ctx)
	if err != nil {
		return nil, err
	}
	defer held.discard()
	size, err := in.receive(held)
	if err != nil {
		return nil, err
	}
	var opened *archive.Archive
	report, err := s.checked(ctx, in.LogOnly, func(v verify.Verifier) (_ verify.Report, err error) {
		if opened, err = archive.Read(ctx, held, size); err != nil {
			return verify.Unopened(err)
		}
		return v.VerifyArchive(ctx, opened)
	})
	switch {
	case err != nil:
		return nil, err
	case !report.OK && report.Fault.Seq == 0:
		return nil, refuse(codeArchiveRefused, "the archive does not hold: %.1000s", report.Fault.Problem)
	case !report.OK:
		return nil, refuse(codeArchiveRefused, "the archive does not hold at %.1000v", report.Fault)
	case opened.Run.Score != nil && report.Score == nil && !in.LogOnly:
		return nil, refuse(codeArchiveRefused, "its score cannot be recomputed, because %.400s; an administrator can take it on trust with log_only", report.Skipped)
	}
	var added []int
	err = s.withRoom(ctx, callerOf(ctx).ID, 1-countFinished(opened.Run), func() (err error) {
		added, err = archive.Import(ctx, s.config.Store, []*archive.Archive{opened}, callerOf(ctx).ID)
		return err
	})
	if _, refused := errors.AsType[*archive.Flaw](err); refused {
		return nil, refuse(codeConflict, "%v", err)
	} else if err != nil {
		return nil, err
	}
	run, err := s.detailAgain(ctx, opened.Run)
	return replyWith(Import{Run: run, AddedEvents: added[0], Verification: report}, err)
}
