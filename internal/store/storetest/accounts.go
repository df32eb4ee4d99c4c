package storetest

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-eval/inquest/internal/store"
)

func newAccount(name string, admin bool) store.Account {
	return store.Account{ID: "id-" + name, Name: "<" + name + ">", NameKey: name, PasswordHash: "hash", Admin: admin, CreatedAt: noon}
}

func changeAccount(t *testing.T, s store.Store, name string, change store.AccountChange) error {
	_, err := s.ChangeAccount(t.Context(), "id-"+name, change)
	return err
}

// winners runs attempts at once, and counts those that succeed. The others must give lost.
func winners(t *testing.T, attempts int, lost error, attempt func(int) error) int {
	var won atomic.Int64
	var all sync.WaitGroup
	for i := range attempts {
		all.Go(func() {
			if err := attempt(i); err == nil {
				won.Add(1)
			} else if !errors.Is(err, lost) {
				t.Error(err)
			}
		})
	}
	all.Wait()
	return int(won.Load())
}

func testAccounts(t *testing.T, connect Connect) {
	s, ctx := connect(), t.Context()
	for _, name := range []string{"zoë", "a%b", "ada", "a_b"} {
		expect(t, s.AddAccount(ctx, newAccount(name, false)), nil)
	}
	twin := newAccount("ada", true)
	twin.ID = "another"
	expect(t, s.AddAccount(ctx, twin), store.ErrNameTaken)
	expect(t, changeAccount(t, s, "zoë", store.AccountChange{Name: "Ada", NameKey: "ada", Admin: new(true)}), store.ErrNameTaken)
	expect(t, changeAccount(t, s, "nobody", store.AccountChange{}), store.ErrNotFound)
	got, err := s.AccountNamed(ctx, "zoë")
	if diff := cmp.Diff(newAccount("zoë", false), got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	for query, want := range map[store.AccountQuery]string{
		{Limit: 9}: "[a%b a_b ada zoë] of 4", {Limit: 2, Offset: 1}: "[a_b ada] of 4", {}: "[] of 4",
		{Limit: 9, Search: "%"}: "[a%b] of 1", {Limit: 9, Search: "_"}: "[a_b] of 1", {Limit: 9, Search: "ë"}: "[zoë] of 1",
	} {
		page, total, err := s.Accounts(ctx, query)
		var names []string
		for _, a := range page {
			names = append(names, a.NameKey)
		}
		if got := fmt.Sprint(names, " of ", total); got != want || err != nil {
			t.Errorf("%+v: got %s, %v; want %s", query, got, err, want)
		}
	}
}

func testFirstAccountRace(t *testing.T, connect Connect) {
	stores := []store.Store{connect(), connect(), connect()}
	won := winners(t, 20, store.ErrSetUp, func(i int) error {
		return stores[i%len(stores)].AddFirstAccount(t.Context(), newAccount(fmt.Sprint(i), true))
	})
	if _, total, err := stores[0].Accounts(t.Context(), store.AccountQuery{}); won != 1 || total != 1 {
		t.Errorf("%d setups made %d accounts: %v", won, total, err)
	}
}

func testLastAdminRace(t *testing.T, connect Connect) {
	const admins = 8
	stores := []store.Store{connect(), connect(), connect()}
	for range 3 {
		for i := range admins {
			_ = stores[0].AddAccount(t.Context(), newAccount(fmt.Sprint(i), true)) // It is there after the first round.
			expect(t, changeAccount(t, stores[0], fmt.Sprint(i), store.AccountChange{Admin: new(true), Disabled: new(false)}), nil)
		}
		removals := []store.AccountChange{{Admin: new(false)}, {Disabled: new(true)}}
		removed := winners(t, admins, store.ErrLastAdmin, func(i int) error {
			return changeAccount(t, stores[i%len(stores)], fmt.Sprint(i), removals[i%2])
		})
		if removed != admins-1 {
			t.Fatalf("%d of %d administrators were removed", removed, admins)
		}
	}
}

func testGrants(t *testing.T, connect Connect) {
	s, ctx := connect(), t.Context()
	ada := newAccount("ada", false)
	expect(t, s.AddAccount(ctx, ada), nil)
	grant := func(id string, kind store.GrantKind, at time.Time) store.Grant {
		return store.Grant{ID: id, AccountID: ada.ID, Kind: kind, Name: "n", Hash: "#" + id, Address: "from " + id, CreatedAt: at, ExpiresAt: at.Add(time.Hour)}
	}
	left := func(want string) {
		t.Helper()
		grants, err := s.Grants(ctx, store.GrantFilter{AccountID: ada.ID})
		var ids []string
		for _, g := range grants {
			ids = append(ids, g.ID)
		}
		if fmt.Sprint(ids) != want || err != nil {
			t.Fatalf("got %v, %v; want %s", ids, err, want)
		}
	}
	first, second := grant("first", store.SignIn, noon), grant("second", store.SignIn, noon.Add(time.Second))
	for _, g := range []store.Grant{grant("expired", store.SignIn, noon.Add(-time.Hour)), first, second, grant("token", store.APIToken, noon.Add(time.Minute))} {
		expect(t, s.AddGrant(ctx, g, "hash"), nil)
	}
	expect(t, s.AddGrant(ctx, grant("late", store.SignIn, noon), "an older hash"), store.ErrStale)
	first.UsedAt, first.Address, first.UserAgent = noon, "elsewhere", "curl"
	expect(t, s.TouchGrant(ctx, first), nil)
	left("[first token second]")
	ada.SignedInAt, ada.SignedInFrom = second.CreatedAt, second.Address
	g, a, err := s.GrantByHash(ctx, "#first")
	if diff := cmp.Diff(first, g) + cmp.Diff(ada, a); diff != "" || err != nil {
		t.Error(diff, err)
	}

	expect(t, s.EndGrants(ctx, store.GrantFilter{AccountID: "another", ID: "first"}), store.ErrNotFound)
	expect(t, s.EndGrants(ctx, store.GrantFilter{AccountID: ada.ID, Kind: store.APIToken, ID: "first"}), store.ErrNotFound)
	expect(t, s.EndGrants(ctx, store.GrantFilter{AccountID: ada.ID, Kind: store.SignIn, ExceptID: "first"}), nil)
	left("[first token]")
	expect(t, changeAccount(t, s, "ada", store.AccountChange{Disabled: new(true), End: &store.GrantFilter{AccountID: ada.ID}}), nil)
	expect(t, s.AddGrant(ctx, first, "hash"), store.ErrStale)
	left("[]")
}

func testServerSettings(t *testing.T, connect Connect) {
	stores := []store.Store{connect(), connect()}
	changes := winners(t, 6, nil, func(i int) error {
		return stores[i%2].ChangeServerSettings(t.Context(), func(s *store.ServerSettings) { s.AllowedAddresses = append(s.AllowedAddresses, "host") })
	})
	if got, err := stores[0].ServerSettings(t.Context()); len(got.AllowedAddresses) != changes || got.RegistrationOpen {
		t.Errorf("after %d changes: %+v, %v", changes, got, err)
	}
}
