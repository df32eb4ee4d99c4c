package server_test

import (
	"archive/zip"
	"bytes"
	"math"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/export/formats"
	"github.com/inquest-eval/inquest/internal/replay/replaytest"
	"github.com/inquest-eval/inquest/internal/server"
	"github.com/inquest-eval/inquest/internal/server/servertest"
	"github.com/inquest-eval/inquest/internal/verify"
	"github.com/inquest-eval/inquest/scenario/draw"
)

func inBatch(id, label string, seed draw.Seed) func(*event.RunStarted) {
	return func(started *event.RunStarted) { started.BatchID, started.Label, started.Seed = id, label, seed }
}

func TestRunsAreComparedAndExportedInEveryFormat(t *testing.T) {
	s := conforming(t)
	const batch, good, poor = "0123456789ab", `good, "very"`, "poor/../\r\nX: y"
	var paths []string
	for seed := range draw.Seed(3) {
		paths = append(paths,
			stored(t, s, replaytest.Start(s.Alice.ID, inBatch(batch, good, seed)).Work(6).Finish(100)),
			stored(t, s, replaytest.Start(s.Alice.ID, inBatch(batch, poor, seed)).Work(6).Finish(40+int(seed))))
	}
	stored(t, s, replaytest.Start(s.Bob.ID, labelled(good)).Finish(0))

	c := fetch[server.Comparison](s.Alice, "/comparison?"+url.Values{"label": {poor, good}}.Encode())
	same(t, "the leader", c.Leaderboard[0].ScoreAtEqualBudget.Value, 100)
	same(t, "the difference", math.Round(c.Differences[0].ScoreAtEqualBudget.Value), 59)
	same(t, "the pair on seed 1", []string{"/runs/" + c.Instances[1].Runs[1].RunID, "/runs/" + c.Instances[1].Runs[0].RunID}, paths[2:4])
	same(t, "the batch's labels", len(fetch[server.Comparison](s.Alice, "/comparison?batch="+batch).Leaderboard), 2)
	s.Alice.Get("/comparison").WantProblem("invalid")
	s.Alice.Get("/comparison?size=small&batch=" + batch).WantProblem("incomparable")
	s.Alice.Get("/comparison?until=2001-01-01T00:00:00Z&batch=" + batch).WantProblem("incomparable")

	plainName := regexp.MustCompile(`^inquest-[0-9a-z-]+\.[a-z]+$`)
	for _, format := range formats.All {
		for path, files := range map[string]int{paths[0] + "/export?": 1, "/export?batch=" + batch + "&": len(paths)} {
			answer := s.Alice.Get(path + "format=" + format.Name)
			if format.Name == "dpo" { // The runs make the same calls, so no step is better than another.
				answer.WantProblem("nothing_to_export")
				continue
			}
			kind, params, _ := mime.ParseMediaType(answer.Want(http.StatusOK).Header.Get("Content-Disposition"))
			if kind != "attachment" || !plainName.MatchString(params["filename"]) || len(answer.Body) == 0 {
				t.Errorf("%s as %s: got %d bytes as %q", path, format.Name, len(answer.Body), answer.Header.Get("Content-Disposition"))
			}
			same(t, format.Name+" names the account", bytes.Contains(answer.Body, []byte(s.Alice.ID)), false)
			if files == 1 || format.Joint {
				same(t, format.Name, answer.Header.Get("Content-Type"), format.MediaType)
			} else if bundle, err := zip.NewReader(bytes.NewReader(answer.Body), int64(len(answer.Body))); err != nil || len(bundle.File) != files {
				t.Errorf("the batch as %s is not a ZIP file of %d: %v", format.Name, files, err)
			}
		}
	}
	s.Alice.Delete(paths[0]).Want(http.StatusOK)
	table := s.Alice.Get("/export?format=csv&run=" + strings.TrimPrefix(paths[0], "/runs/") + "&batch=" + batch)
	same(t, "the remarks", table.Header.Get("Inquest-Remarks"), "Skipped 1 run: deleted (1).")
	same(t, "the rows", bytes.Count(table.Body, []byte("\n")), 6)
	for _, wrong := range []string{"/export", paths[1] + "/export?format=pdf", paths[1] + "/export?format=csv&transcripts=true"} {
		s.Alice.Get(wrong).WantProblem("invalid")
	}
}

func TestAnArchiveIsVerifiedBeforeItIsImported(t *testing.T) {
	from, to := conforming(t, servertest.WithSandbox(t)), conforming(t, servertest.WithSandbox(t))
	from.Work()
	path := "/runs/" + post[server.StartedBatch](from.Alice, "/batches", server.NewBatch{Target: "toy", Seeds: "7", Cast: byOracle}).RunIDs[0]
	awaitEnd(t, from.Alice, path)
	same(t, "the recomputed score", *post[verify.Report](from.Alice, path+"/verify", nil).Score, 100)
	genuine := from.Alice.Get(path + "/export").Want(http.StatusOK).Body
	madeUp := stored(t, from, replaytest.Start(from.Alice.ID).Work(6).Finish(100))
	same(t, "a made-up score holds", post[verify.Report](from.Alice, madeUp+"/verify", nil).OK, false)

	var bomb bytes.Buffer
	container := zip.NewWriter(&bomb)
	if _, err := container.CreateRaw(&zip.FileHeader{Name: "events.jsonl", UncompressedSize64: server.MaxUnpackedBytes + 1}); err != nil || container.Close() != nil {
		t.Fatal(err)
	}
	to.Bob.Post("/runs/import", bomb.Bytes()).WantProblem("too_large")
	for _, wrong := range [][]byte{{}, []byte("PK"), genuine[:len(genuine)/2], bytes.Replace(genuine, []byte("result"), []byte("resula"), 1), from.Alice.Get(madeUp + "/export").Body} {
		to.Bob.Post("/runs/import", wrong).WantProblem("archive_refused")
	}
	to.Bob.Post("/runs/import?log_only=true", genuine).WantProblem("forbidden")
	imported := post[server.Import](to.Bob, "/runs/import", genuine)
	if imported.Run.OwnerName != "bob" || !imported.Run.Imported || imported.AddedEvents != imported.Run.Events || *imported.Verification.Score != 100 {
		t.Errorf("the import gave %+v", imported)
	}
	same(t, "what a second import adds", post[server.Import](to.Bob, "/runs/import", genuine).AddedEvents, 0)
	to.Alice.Post("/runs/import", genuine).WantProblem("conflict")

	// An unfinished log names an endpoint, and calls a seed held out that another account plays.
	unfinished := stored(t, from, replaytest.Queue(from.Admin.ID, func(started *event.RunStarted) { started.Split = new(event.HeldOut) }))
	to.Bob.Post("/runs/import", from.Admin.Get(unfinished+"/export").Body).Want(http.StatusCreated)
	to.Bob.Post(unfinished+"/resume", nil).WantProblem("run_imported")
	to.Alice.Get(stored(t, to, replaytest.Start(to.Alice.ID).Finish(100)) + "/export?format=atif").Want(http.StatusOK)
}
