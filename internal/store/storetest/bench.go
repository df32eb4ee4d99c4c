package storetest

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
)

// BenchmarkAppend appends events of 2 kB to one run.
func BenchmarkAppend(b *testing.B, s store.Store) {
	held, release, err := s.Claim(b.Context(), "run")
	must(b, err)
	defer release()
	journal := store.NewJournal(s, "run", nil)
	var payload event.Payload = &event.RunStarted{RunID: "run"}
	for b.Loop() {
		_, err := journal.Append(held, 0, payload)
		must(b, err)
		payload = &event.ToolResult{Output: strings.Repeat("output ", 300)}
	}
}

// BenchmarkLists reads from 10,000 runs in 500 batches, with a million events.
func BenchmarkLists(b *testing.B, s store.Store, db *sql.DB) {
	ctx, ids := b.Context(), fillForLists(b, s, db)
	page := func(filter store.RunFilter) func() error {
		filter.Limit, filter.Descending = 50, true
		return func() error {
			page, err := s.ListRuns(ctx, filter)
			if len(page.Runs) == 0 {
				return errors.Join(err, errors.New("no run matches"))
			}
			return err
		}
	}
	for _, c := range []struct {
		name string
		call func() error
	}{
		{"Newest", page(store.RunFilter{})},
		{"LastPageByScore", page(store.RunFilter{Sort: store.ByScore, Offset: 9950})},
		{"OwnByLabel", page(store.RunFilter{Owner: new("owner 3"), Sort: store.ByLabel})},
		{"Search", page(store.RunFilter{Search: "Model-1", Sort: store.ByTokens})},
		{"Counts", func() error { return errorOf(s.CountRuns(ctx, store.RunFilter{})) }},
		{"Facets", func() error { return errorOf(s.RunFacets(ctx, store.RunFilter{})) }},
		{"Batches", func() error { return errorOf(s.ListBatches(ctx, store.RunFilter{Limit: 20})) }},
		{"Lengths200", func() error { return errorOf(s.Lengths(ctx, ids[5000:5200])) }},
		{"Run", func() error { return errorOf(s.Run(ctx, ids[5000])) }},
		{"Events100", func() error { return errorOf(s.Events(ctx, ids[5000], 0, 100)) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				must(b, c.call())
			}
		})
	}
}

func errorOf[T any](_ T, err error) error { return err }

func fillForLists(b *testing.B, s store.Store, db *sql.DB) []string {
	ids := make([]string, 10_000)
	must(b, s.AppendAll(b.Context(), func(yield func(store.Entry, error) bool) {
		for i := range ids {
			ids[i] = string(event.Sum(fmt.Append(nil, i))[7:19])
			batch, model := i/20, fmt.Sprint("compatible/model-", i%20)
			listed{
				id: ids[i], batch: ids[batch*20], owner: fmt.Sprint("owner ", batch%10), scenario: fmt.Sprint("some-scenario-", batch%7),
				agent: model, label: model, status: "completed", score: 1 + i*37%199, tokens: 1 + i*53%997, minute: time.Duration(batch),
			}.entries(func(entry store.Entry, err error) bool {
				entry.Summary.Reason = strings.Repeat("as long as a graded run's summary ", 40)
				return yield(entry, err)
			})
		}
	}))
	_, err := db.ExecContext(b.Context(), `WITH RECURSIVE later (seq) AS (SELECT 3 UNION ALL SELECT seq + 1 FROM later WHERE seq < 100)
		INSERT INTO events SELECT id, seq, 0, 0, 'main', 'notice', '{}', '' FROM runs, later ORDER BY id, seq`)
	must(b, err)
	return ids
}
