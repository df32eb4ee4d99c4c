package storetest

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
)

// A listed is a run as lists see it.
type listed struct {
	id, batch, owner, scenario, suite, agent, label string
	status                                          store.Status
	score, tokens                                   int
	minute                                          time.Duration
}

// entries makes up the run's first event, and a second that takes it to its status.
func (l listed) entries(yield func(store.Entry, error) bool) {
	started := &event.RunStarted{RunID: l.id, BatchID: l.batch, Scenario: l.scenario, Label: l.label}
	if started.Agent = l.agent; l.suite != "" {
		started.Suite = &l.suite
	}
	journal := store.NewJournal(nil, l.id, nil).OwnedBy(l.owner)
	entry, _, err := journal.Draft(event.Event{Time: noon.Add(l.minute * time.Minute)}, started)
	if !yield(entry, err) || l.status == store.Queued {
		return
	}
	entry, _, err = journal.Draft(event.Event{ActiveMillis: int64(1000 - l.tokens)}, &event.Notice{})
	run := &entry.Summary
	if run.Paused = l.status == store.Paused; !run.Paused && l.status != store.Running {
		run.Outcome = new(event.Outcome(l.status))
	}
	if l.score > 0 {
		run.Score, run.Passed, run.Usage.ToolCalls = &l.score, l.score >= 100, int64(200-l.score)
	}
	if l.tokens > 0 {
		run.Usage.Tokens = event.Tokens{Input: new(int64(l.tokens)), Output: new(int64(1))}
	}
	yield(entry, err)
}

func sixRuns(t *testing.T, connect Connect) store.Store {
	s := connect()
	for _, run := range []listed{
		{"b", "one", "", "desk", "ref", "oracle", "Zebra", "completed", 100, 30, 2},
		{"a", "one", "", "ring", "ref", "nop", "apple 50%", "gave_up", 9, 200, 1},
		{"c", "two", "bo", "desk", "", "x/m_1", "École!", store.Running, 0, 4, 3},
		{"d", "two", "bo", "desk", "", "x/m-1", "apple 500", store.Queued, 0, 0, 3},
		{"e", "three", "al", "ring", "", "nop", "_", store.Paused, 0, 0, 4},
		{"f", "four", "bo", "gone", "", "nop", "old", "failed", 0, 0, 5},
	} {
		must(t, s.AppendAll(t.Context(), run.entries))
	}
	must(t, s.SetDeleted(t.Context(), "f", true))
	return s
}

func expectList(t *testing.T, s store.Store, filter store.RunFilter, want string, total int) {
	t.Helper()
	page, err := s.ListRuns(t.Context(), filter)
	var ids strings.Builder
	for _, run := range page.Runs {
		ids.WriteString(run.RunID)
	}
	if ids.String() != want || page.Total != total || err != nil {
		t.Errorf("%+v finds %q of %d, %v; want %q of %d", filter, &ids, page.Total, err, want, total)
	}
}

func testFilters(t *testing.T, connect Connect) {
	s := sixRuns(t, connect)
	for want, filters := range map[string][]store.RunFilter{
		"abcde": {{}},
		"ab":    {{Owner: new("")}, {BatchID: "one"}, {Suite: "ref"}, {Statuses: []store.Status{"completed", "gave_up"}}},
		"cd":    {{Owner: new("bo")}, {Search: "X/M"}, {Scenario: "desk", Passed: new(false)}},
		"ae":    {{Agent: "nop"}, {Search: "ring"}},
		"a":     {{Search: "50%"}, {Label: "apple 50%"}},
		"b":     {{Passed: new(true)}},
		"c":     {{Search: "m_1"}, {Search: "éCOLE"}, {Search: "!"}, {Statuses: []store.Status{store.Running}}},
		"d":     {{Statuses: []store.Status{store.Queued}}},
		"e":     {{Statuses: []store.Status{store.Paused}}},
		"f":     {{Deleted: true}},
		"":      {{Search: `\`}, {Search: "' OR ''='"}, {Search: "\x00"}, {Label: "\xff"}, {BatchID: "on"}, {Owner: new("al"), Deleted: true}},
	} {
		for _, filter := range filters {
			expectList(t, s, filter, want, len(want))
		}
	}
}

func testSorting(t *testing.T, connect Connect) {
	s := sixRuns(t, connect)
	for by, want := range map[store.RunSort][2]string{
		store.ByStart: {"abcde", "edcba"}, store.ByScore: {"abcde", "baedc"}, store.ByScenario: {"bcdae", "eadcb"},
		store.ByLabel: {"beadc", "cdaeb"}, store.ByAgent: {"aebdc", "cdbea"}, store.ByActiveTime: {"dabce", "ecbad"},
		store.ByToolCalls: {"cdeba", "abedc"}, store.ByTokens: {"cbade", "abced"},
	} {
		expectList(t, s, store.RunFilter{Sort: by}, want[0], 5)
		expectList(t, s, store.RunFilter{Sort: by, Descending: true}, want[1], 5)
		expectList(t, s, store.RunFilter{Sort: by, Limit: 2, Offset: 2}, want[0][2:4], 5)
	}
	expectList(t, s, store.RunFilter{Limit: 2, Offset: 1 << 40}, "", 5)
	if _, err := s.ListRuns(t.Context(), store.RunFilter{Sort: "summary"}); err == nil {
		t.Error("an unknown order is taken")
	}
}

func testTotals(t *testing.T, connect Connect) {
	ctx, s := t.Context(), sixRuns(t, connect)
	same := func(want, got any, err error) {
		t.Helper()
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
	counts, err := s.CountRuns(ctx, store.RunFilter{Scenario: "desk", Limit: 1})
	same(store.RunCounts{Total: 3, Passed: 1, ByStatus: map[store.Status]int{"completed": 1, store.Running: 1, store.Queued: 1}}, counts, err)
	facets, err := s.RunFacets(ctx, store.RunFilter{Owner: new("bo")})
	same(store.Facets{Scenarios: []string{"desk"}, Suites: []string{}, Agents: []string{"x/m-1", "x/m_1"}, Labels: []string{"apple 500", "École!"}}, facets, err)
	batches, err := s.ListBatches(ctx, store.RunFilter{Limit: 1, Offset: 1})
	same(store.BatchPage{Total: 3, Batches: []store.Batch{{
		ID: "two", Owner: "bo", StartedAt: noon.Add(3 * time.Minute), Facets: facets,
		RunCounts: store.RunCounts{Total: 2, ByStatus: map[store.Status]int{store.Running: 1, store.Queued: 1}},
	}}}, batches, err)
	batches, err = s.ListBatches(ctx, store.RunFilter{Limit: 1, Offset: 3})
	same(store.BatchPage{Total: 3}, batches, err)
	watched := []string{"a"}
	for i := range 600 {
		watched = append(watched, fmt.Sprint(i))
	}
	lengths, err := s.Lengths(ctx, append(watched, "d"))
	same(map[string]int{"a": 2, "d": 1}, lengths, err)
	if database, err := s.Ping(ctx); err != nil || database.Bytes < 4096 || database.Engine == "" {
		t.Errorf("got %+v, %v", database, err)
	}
}

func testOwner(t *testing.T, connect Connect) {
	ctx, s := t.Context(), connect()
	must(t, s.AppendAll(ctx, listed{id: "run", owner: "bo", status: store.Queued}.entries))
	run, err := s.Run(ctx, "run")
	must(t, err)
	_, err = store.ContinueJournal(s, run).OwnedBy("al").Append(ctx, 0, &event.Notice{})
	must(t, err)
	if run, err := s.Run(ctx, "run"); err != nil || run.Owner != "bo" {
		t.Errorf("got %+v, %v", run.Standing, err)
	}
	if _, err := s.Run(ctx, "ru"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("a prefix gives %v", err)
	}
}

func testOddText(t *testing.T, connect Connect) {
	const odd = "a\x00b\xff\xc3\x0100\\x41\ufffd\xed\xa0\x80'"
	ctx, s := t.Context(), connect()
	journal := store.NewJournal(s, "run", nil).OwnedBy(odd)
	entry, _, err := journal.Draft(event.Event{Agent: odd}, &event.RunStarted{RunID: "run", Label: "\x00" + odd})
	must(t, err)
	entry.Event.Payload = []byte(`{"b": "\u0000\ud800",  "a":1.0} ` + odd)
	must(t, s.Append(ctx, entry))
	events, err := s.Events(ctx, "run", 0, 1)
	if diff := cmp.Diff([]event.Event{entry.Event}, events); err != nil || diff != "" {
		t.Errorf("the event differs (%v):\n%s", err, diff)
	}
	expectList(t, s, store.RunFilter{Owner: new(odd), Label: entry.Summary.Label, Search: "A\x00B"}, "run", 1)
	added := addCredential(t, s, odd, odd)
	found, err := s.Credential(ctx, odd, odd)
	if diff := cmp.Diff(added, found); err != nil || diff != "" {
		t.Errorf("the credential differs (%v):\n%s", err, diff)
	}
	must(t, s.DeleteCredential(ctx, odd, added.ID))
	_, err = s.Run(ctx, odd)
	expect(t, err, store.ErrNotFound)
}
