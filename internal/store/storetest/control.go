package storetest

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func testAllOrNothing(t *testing.T, connect Connect) {
	s := connect()
	write(t, s, "taken", "", 0)
	err := s.AppendAll(t.Context(), func(yield func(store.Entry, error) bool) {
		for _, id := range []string{"new", "taken"} {
			entry, _, err := store.NewJournal(s, id, nil).Draft(event.Event{}, &event.RunStarted{RunID: id})
			if !yield(entry, err) {
				return
			}
		}
	})
	if _, missing := s.Run(t.Context(), "new"); !errors.Is(err, store.ErrConflict) || !errors.Is(missing, store.ErrNotFound) {
		t.Errorf("got %v, and then %v", err, missing)
	}
}

func testDeleting(t *testing.T, connect Connect) {
	s := connect()
	journal := write(t, s, "run", "", 2)
	for _, deleted := range []bool{true, false} {
		must(t, s.SetDeleted(t.Context(), "run", deleted))
		if run, err := connect().Run(t.Context(), "run"); err != nil || run.Deleted != deleted {
			t.Errorf("got %+v, %v", run.Standing, err)
		}
		checkChain(t, s, journal.Summary())
	}
	if err := s.SetDeleted(t.Context(), "other", true); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func testClaims(t *testing.T, connect Connect) {
	first, second := connect(), connect()
	write(t, first, "run", "", 0)
	for range 2 {
		_, release, err := first.Claim(t.Context(), "run")
		must(t, err)
		if _, _, err := second.Claim(t.Context(), "run"); !errors.Is(err, store.ErrClaimed) {
			t.Errorf("a second claim got %v", err)
		}
		if claimed, err := second.Claimed(t.Context(), []string{"other", "run"}); err != nil || !slices.Equal(claimed, []string{"run"}) {
			t.Errorf("claimed are %v, %v", claimed, err)
		}
		release()
		if claimed, err := second.Claimed(t.Context(), []string{"run"}); err != nil || len(claimed) > 0 {
			t.Errorf("after the release, claimed are %v, %v", claimed, err)
		}
		first, second = second, first
	}
}

func testOrders(t *testing.T, connect Connect) {
	operator, driver := connect(), connect()
	write(t, driver, "run", "", 0)
	raise := func(calls int64) store.Order {
		return store.Order{Kind: store.OrderRaise, Budgets: event.Budgets{Hard: event.Budget{ToolCalls: calls}}}
	}
	for _, order := range []store.Order{raise(1), {Kind: store.OrderPause}, raise(2)} {
		must(t, operator.PutOrder(t.Context(), "run", order))
	}
	must(t, driver.DropOrder(t.Context(), "run", raise(1)))
	must(t, driver.DropOrder(t.Context(), "run", store.Order{Kind: store.OrderPause}))
	if left, err := driver.Orders(t.Context(), "run"); err != nil || !slices.Equal(left, []store.Order{raise(2)}) {
		t.Errorf("got %+v, %v", left, err)
	}
}

func testHolds(t *testing.T, connect Connect) {
	s, late := connect(), time.UnixMicro(2e15)
	must(t, s.HoldOff(t.Context(), "account", late))
	must(t, s.HoldOff(t.Context(), "account", late.Add(-time.Hour)))
	for account, want := range map[string]time.Time{"account": late, "other": time.UnixMicro(0)} {
		if until, err := connect().HeldUntil(t.Context(), account); err != nil || !until.Equal(want) {
			t.Errorf("%s is held until %v: %v", account, until, err)
		}
	}
}
