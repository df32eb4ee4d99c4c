package sqlite

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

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

func BenchmarkAppend(b *testing.B) {
	journal := store.NewJournal(mustOpen(b, b.TempDir()), "run", nil)
	var payload event.Payload = &event.RunStarted{RunID: "run"}
	for b.Loop() {
		if _, err := journal.Append(b.Context(), 0, payload); err != nil {
			b.Fatal(err)
		}
		payload = &event.ToolResult{Output: strings.Repeat("output ", 300)}
	}
}
