package sqlite

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/storetest"
)

func mustOpen(tb testing.TB, dir string) *Store {
	s, err := Open(tb.Context(), dir)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Connect {
		dir := filepath.Join(t.TempDir(), "odd ?#%41 name")
		return func() store.Store { return mustOpen(t, dir) }
	})
}

func TestANewerSchemaIsRefused(t *testing.T) {
	dir := t.TempDir()
	if _, err := mustOpen(t, dir).db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "upgrade inquest") {
		t.Errorf("got %v", err)
	}
}

func TestARefusedEventLeavesNoBlob(t *testing.T) {
	s, blob := mustOpen(t, t.TempDir()), event.NewBlob([]byte("of a refused event"))
	refusal := s.Append(t.Context(), store.Entry{Event: event.Event{Seq: 2}, Blobs: []event.Blob{blob}})
	if _, err := s.Blob(t.Context(), blob.Digest); !errors.Is(refusal, store.ErrConflict) || !errors.Is(err, store.ErrNotFound) {
		t.Errorf("got %v, and then %v", refusal, err)
	}
}

func TestReadsDoNotWaitForTheWriter(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	err := s.AppendAll(t.Context(), func(yield func(store.Entry, error) bool) {
		entry, _, err := store.NewJournal(s, "run", nil).Draft(event.Event{}, &event.RunStarted{RunID: "run"})
		yield(entry, err)
		if page, err := s.ListRuns(t.Context(), store.RunFilter{}); err != nil || page.Total != 0 {
			t.Errorf("before the commit a list gives %+v, %v", page, err)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnOlderSchemasRunsAreListed(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	journal := store.NewJournal(s, "run", nil)
	started := &event.RunStarted{RunID: "run", Scenario: "Desk", Label: "Label", Identity: event.Identity{Agent: "agent"}}
	for _, payload := range []event.Payload{
		started, &event.ProviderReply{Tokens: event.Tokens{Input: new(int64(3)), Output: new(int64(4))}}, &event.ToolCall{}, &event.RunPaused{},
	} {
		if _, err := journal.Append(t.Context(), 1234*time.Millisecond, payload); err != nil {
			t.Fatal(err)
		}
	}
	const added = "owner, started_us, scenario, suite, agent, label, search, status, passed, score, active_ms, tool_calls, tokens"
	row := func(s *Store) (text string) {
		if err := s.db.QueryRow(`SELECT json_array(` + added + `) FROM runs WHERE id = 'run'`).Scan(&text); err != nil {
			t.Fatal(err)
		}
		return text
	}
	want, undo := row(s), `DELETE FROM goose_db_version WHERE version_id = 4; DROP INDEX runs_listed;`
	for column := range strings.SplitSeq(added, ",") {
		undo += `ALTER TABLE runs DROP COLUMN ` + column + `;`
	}
	if _, err := s.db.Exec(undo + `INSERT INTO runs (id, batch_id, length, summary) VALUES ('a', '', 1, 'damaged'), ('b', '', 1, '{}')`); err != nil {
		t.Fatal(err)
	}
	if got := row(mustOpen(t, dir)); got != want {
		t.Errorf("the migration gives %s, and appending gave %s", got, want)
	}
}

func BenchmarkAppend(b *testing.B) { storetest.BenchmarkAppend(b, mustOpen(b, b.TempDir())) }

func BenchmarkLists(b *testing.B) {
	s := mustOpen(b, b.TempDir())
	storetest.BenchmarkLists(b, s, s.db)
}
