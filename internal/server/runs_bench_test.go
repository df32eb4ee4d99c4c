package server_test

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/replay/replaytest"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/server"
	"github.com/inquest-eval/inquest/internal/server/servertest"
	"github.com/inquest-eval/inquest/internal/stats"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlite"
	"github.com/inquest-eval/inquest/internal/toy"
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
)

// cpuMillis is the processor time of this process so far: the server's and its clients'. Unlike the
// clock, it means something on a busy machine.
func cpuMillis() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a wrong argument.
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
}

// crowd stores 10,000 runs of 101 events, in batches of 20. Their logs are copies of one, made in
// SQL, so only that one's chain holds.
func crowd(b *testing.B) (*servertest.Server, []event.Summary) {
	home := b.TempDir()
	runs, err := sqlite.Open(b.Context(), home)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = runs.Close() })
	s := servertest.New(b, func(config *server.Config) { config.Store = runs })
	original := replaytest.Start(s.Alice.ID).Work(98).Finish(100)
	stored(b, s, original)
	copies := make([]event.Summary, 9999)
	err = runs.AppendAll(b.Context(), func(yield func(store.Entry, error) bool) {
		for i := range copies {
			run := original.Summary()
			run.RunID, run.BatchID, run.Label, run.Seed = runner.NewID(), fmt.Sprintf("%012x", i/20), fmt.Sprint("model-", i%25), draw.Seed(i/25)
			run.StartedAt, run.Score, run.Passed = run.StartedAt.Add(time.Duration(i)*time.Second), new(i*7%101), i%3 == 0
			if i%2 == 1 {
				run.Owner = s.Bob.ID
			}
			if i >= len(copies)-50 {
				run.Outcome, run.Score, run.Passed, run.Paused = nil, nil, false, true
			}
			if copies[i] = run; !yield(store.Entry{Event: event.Event{Seq: 1}, Summary: run}, nil) {
				return
			}
		}
	})
	db, openErr := sql.Open("sqlite", filepath.Join(home, sqlite.FileName))
	if err != nil || openErr != nil {
		b.Fatal(err, openErr)
	}
	defer db.Close()
	_, err = db.ExecContext(b.Context(), `PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;
		DELETE FROM events WHERE run_id <> $1; UPDATE runs SET length = 101;
		CREATE TEMP TABLE original AS SELECT * FROM events;
		INSERT INTO events SELECT id, seq, time_us, original.active_ms, original.agent, type, payload, hash
		FROM (SELECT id FROM runs WHERE id <> $1 ORDER BY id) CROSS JOIN original;
		PRAGMA wal_checkpoint(TRUNCATE)`, original.Summary().RunID)
	if err != nil {
		b.Fatal(err)
	}
	return s, copies
}

// BenchmarkCrowdedRoutes asks for another run each time, so that no fold is cached.
func BenchmarkCrowdedRoutes(b *testing.B) {
	s, runs := crowd(b)
	for _, path := range []string{
		"/runs", "/runs?sort=score&offset=5000", "/runs?search=model-7&passed=true", "/runs?status=paused", "/runs/counts", "/runs/facets", "/batches",
		"/batches/{batch}", "/runs/{run}", "/runs/{run}/events", "/runs/{run}/outline", "/runs/{run}/scorecard",
	} {
		b.Run(strings.ReplaceAll(path[1:], "/", "_"), func(b *testing.B) {
			client := s.Admin.In(b)
			var millis []float64
			cpu := cpuMillis()
			for b.Loop() {
				run, start := runs[len(millis)*37%len(runs)], time.Now()
				client.Get(strings.NewReplacer("{run}", run.RunID, "{batch}", run.BatchID).Replace(path)).Want(http.StatusOK)
				millis = append(millis, time.Since(start).Seconds()*1000)
			}
			b.ReportMetric(stats.Quantile(millis, 0.95), "p95-ms")
			b.ReportMetric((cpuMillis()-cpu)/float64(b.N), "cpu-ms/op")
		})
	}
}

// BenchmarkOpeningALongRun gets what a console needs first: the run, its outline and a window of events.
func BenchmarkOpeningALongRun(b *testing.B) {
	s := servertest.New(b)
	path := stored(b, s, replaytest.Start(s.Alice.ID).Work(20_000).Finish(100))
	for name, views := range map[string][]string{"transcript": {"", "/outline", "/events?after=19800"}, "analysis": {"/scorecard", "/analysis", "/graph"}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				cold := servertest.NewEmpty(b, func(config *server.Config) { config.Store = s.Store }).SignIn("alice")
				b.StartTimer()
				size, cpu := 0, cpuMillis()
				for _, view := range views {
					size += len(cold.Get(path + view).Want(http.StatusOK).Body)
				}
				b.ReportMetric(float64(size)/1e6, "MB")
				b.ReportMetric(cpuMillis()-cpu, "cpu-ms/op")
			}
		})
	}
}

// BenchmarkTurnsUnderStreams plays two runs at once, each as fast as its sandbox goes. The clients
// share the machine with the server.
func BenchmarkTurnsUnderStreams(b *testing.B) {
	const turns = 300
	for _, streams := range []int{0, 200} {
		b.Run(fmt.Sprint(streams), func(b *testing.B) {
			busy, watched := toy.Scenario(), make(chan struct{}, 2)
			spent := make(chan time.Duration, 2)
			busy.Soft, busy.Hard = scenario.Budget{}, scenario.Budget{}
			busy.Agents = []scenario.Agent{{Name: "busy", Play: func(p scenario.Player) error {
				<-watched
				start := time.Now()
				for range turns {
					p.Call(scenario.ToolExec, toy.Args{"command": "seq 400"})
				}
				spent <- time.Since(start)
				return nil
			}}}
			s := servertest.New(b, servertest.WithSandbox(b), func(config *server.Config) { config.Catalog.Scenarios = []scenario.Scenario{busy} })
			s.StartWorker()
			var total time.Duration
			for b.Loop() {
				ids := post[server.StartedBatch](s.Alice, "/batches", server.NewBatch{Target: busy.Name, Seeds: "1-2", Cast: server.Cast{Agent: "busy"}}).RunIDs
				var reading sync.WaitGroup
				for i := range streams {
					response := s.Alice.Open(http.MethodGet, "/runs/"+ids[i%2]+"/stream", nil)
					reading.Go(func() {
						defer response.Body.Close()
						if size, err := io.Copy(io.Discard, response.Body); err != nil || size < turns*1000 {
							b.Errorf("a stream ended after %d bytes: %v", size, err)
						}
					})
				}
				watched <- struct{}{}
				watched <- struct{}{}
				total += <-spent + <-spent
				reading.Wait()
			}
			b.ReportMetric(total.Seconds()*1000/float64(2*turns*b.N), "ms/turn")
		})
	}
}
