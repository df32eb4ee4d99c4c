// Package storetest holds the conformance suite that every store must pass.
package storetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
)

// A Connect opens one more connection to the same database, as another process would, and
// has it closed when the test ends.
type Connect func() store.Store

// Run runs the suite. Each test calls newDatabase for an empty database.
func Run(t *testing.T, newDatabase func(*testing.T) Connect) {
	for name, test := range map[string]func(*testing.T, Connect){
		"a log reads back exactly":             testRoundTrip,
		"a page is bounded by its bytes":       testLargeEvents,
		"blobs are addressed by content":       testBlobs,
		"runs are found by prefix":             testPrefixes,
		"only the next event can be appended":  testAppendOnly,
		"one of several writers wins an event": testRace,
		"runs are written side by side":        testConcurrentRuns,
		"entries are stored together or not":   testAllOrNothing,
		"deleting removes nothing":             testDeleting,
		"a run has one claim":                  testClaims,
		"a later order replaces an earlier":    testOrders,
		"a letter is taken or recalled":        testLetters,
		"any bytes are text":                   testOddText,
		"event 1 sets the owner":               testOwner,
		"runs are filtered":                    testFilters,
		"runs are sorted and paged":            testSorting,
		"runs are summed up":                   testTotals,
		"accounts have unique names":           testAccounts,
		"twenty setups make one account":       testFirstAccountRace,
		"one administrator always remains":     testLastAdminRace,
		"grants belong to one account":         testGrants,
		"no change of settings is lost":        testServerSettings,
		"the latest hold stands":               testHolds,
		"the queue keeps its order":            testQueueOrder,
		"a ticket is good once":                testTickets,
		"one of several dispatchers admits":    testAdmissionRace,
		"a batch has an allowance":             testAllowance,
		"workers are heard from":               testHeartbeats,
	} {
		t.Run(name, func(t *testing.T) { test(t, newDatabase(t)) })
	}
}

// write starts a run and appends notices to it.
func write(t *testing.T, s store.Store, runID, batchID string, notices int) *store.Journal {
	journal := store.NewJournal(s, runID, nil)
	_, err := journal.Append(t.Context(), 0, &event.RunStarted{RunID: runID, BatchID: batchID, Seed: 1<<53 - 1})
	for i := 0; i < notices && err == nil; i++ {
		_, err = journal.Append(t.Context(), 0, &event.Notice{Text: fmt.Sprint("<é\x00> ", i)})
	}
	if err != nil {
		t.Error(err)
	}
	return journal
}

// checkChain reads a run's log and compares it with what its journal wrote.
func checkChain(t *testing.T, s store.Store, written event.Summary) {
	t.Helper()
	chain := event.NewChain(written.RunID)
	for e, err := range store.Log(t.Context(), s, written.RunID) {
		if err != nil {
			t.Fatal(err)
		}
		if fault := chain.Follow(e); fault != nil {
			t.Fatal(fault)
		}
	}
	if chain.Length != written.Events || chain.Head != written.LogHead {
		t.Errorf("the log ends at %+v, and was written up to event %d", chain, written.Events)
	}
}

func testRoundTrip(t *testing.T, connect Connect) {
	written := write(t, connect(), "run", "batch", 300).Summary()
	reader := connect()
	checkChain(t, reader, written)
	written.Sandbox = []byte("null")
	runs, err := reader.Runs(t.Context(), "run")
	if diff := cmp.Diff([]event.Summary{written}, runs); err != nil || diff != "" {
		t.Errorf("the summary differs (%v):\n%s", err, diff)
	}
	if page, err := reader.Events(t.Context(), "run", 10, 2); err != nil || len(page) != 2 || page[0].Seq != 11 {
		t.Errorf("two events after 10: %+v, %v", page, err)
	}
}

func testLargeEvents(t *testing.T, connect Connect) {
	s := connect()
	journal := write(t, s, "run", "batch", 0)
	for _, size := range []int{store.PageBytes, 1, 1} {
		if _, err := journal.Append(t.Context(), 0, &event.Notice{Text: strings.Repeat("x", size)}); err != nil {
			t.Fatal(err)
		}
	}
	for after, want := range []int{2, 1, 2, 1, 0} {
		if page, err := s.Events(t.Context(), "run", after, 100); err != nil || len(page) != want {
			t.Errorf("the page after %d has %d events, %v", after, len(page), err)
		}
	}
	if events, err := store.Range(t.Context(), s, "run", 1, 2); err != nil || len(events) != 2 || events[1].Seq != 3 {
		t.Errorf("a range of 2 has %d events, %v", len(events), err)
	}
	checkChain(t, s, journal.Summary())
}

func testBlobs(t *testing.T, connect Connect) {
	s := connect()
	journal := write(t, s, "run", "batch", 0)
	blobs := []event.Blob{event.NewBlob(nil), event.NewBlob([]byte("\x00\xff")), event.NewBlob(bytes.Repeat([]byte("long"), 1<<20))}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for range 2 {
		if _, err := journal.Append(cancelled, 0, &event.Notice{}, blobs...); err != nil {
			t.Fatal(err)
		}
	}
	for _, blob := range blobs {
		if data, err := connect().Blob(t.Context(), blob.Digest); err != nil || !bytes.Equal(data, blob.Data) {
			t.Errorf("a blob of %d bytes came back with %d, %v", len(blob.Data), len(data), err)
		}
	}
	for _, absent := range []event.Digest{event.Sum([]byte("absent")), "", "sha256:../installation"} {
		if _, err := s.Blob(t.Context(), absent); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("the absent blob %q gives %v", absent, err)
		}
	}
}

func testPrefixes(t *testing.T, connect Connect) {
	s := connect()
	write(t, s, "ab2", "ff1", 0)
	write(t, s, "ab1", "ff1", 0)
	write(t, s, "cd1", "ee1", 0)
	for prefix, want := range map[string]string{"": "[ab2 ab1 cd1]", "ab1": "[ab1]", "f": "[ab2 ab1]", "b": "[]", "%": "[]", "a_": "[]", "*": "[]"} {
		runs, err := s.Runs(t.Context(), prefix)
		var ids []string
		for _, run := range runs {
			ids = append(ids, run.RunID)
		}
		if fmt.Sprint(ids) != want || err != nil {
			t.Errorf("%q finds %v, %v; want %s", prefix, ids, err, want)
		}
	}
}

func testAppendOnly(t *testing.T, connect Connect) {
	s := connect()
	written := write(t, s, "run", "batch", 2).Summary()
	for _, seq := range []int{1, 2, 3, 5} {
		entry := store.Entry{Event: event.Event{Seq: seq, Payload: []byte("{}")}, Summary: written}
		if err := s.Append(t.Context(), entry); !errors.Is(err, store.ErrConflict) {
			t.Errorf("event %d after event 3 gives %v", seq, err)
		}
	}
	checkChain(t, s, written)
}

func testRace(t *testing.T, connect Connect) {
	written := write(t, connect(), "run", "batch", 0).Summary()
	var winners atomic.Int32
	var writers sync.WaitGroup
	for range 8 {
		s := connect()
		writers.Go(func() {
			err := s.Append(t.Context(), store.Entry{Event: event.Event{Seq: 2, Payload: []byte("{}")}, Summary: written})
			if err == nil {
				winners.Add(1)
			} else if !errors.Is(err, store.ErrConflict) {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if winners.Load() != 1 {
		t.Errorf("%d writers stored event 2", winners.Load())
	}
}

func testConcurrentRuns(t *testing.T, connect Connect) {
	written := make([]event.Summary, 6)
	var writers sync.WaitGroup
	for i := range written {
		// They also race to create the database.
		writers.Go(func() { written[i] = write(t, connect(), fmt.Sprint("run", i), "batch", 20).Summary() })
	}
	writers.Wait()
	for _, run := range written {
		checkChain(t, connect(), run)
	}
}
