package account

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlite"
)

var (
	cheap = Cost{N: 2, P: 1}
	ada   = Login{Name: "Ada", Password: "correct horse"}
	home  = from(1)
)

// from makes up a client. Nothing is sent to it.
func from(n int) Client {
	return Client{Address: netip.AddrFrom4([4]byte{10, byte(n >> 16), byte(n >> 8), byte(n)})}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

func expect(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// withAda runs a test on its own clock, with an administrator who has signed in from home.
func withAda(t *testing.T, test func(t *testing.T, s *Service, cookie, dir string)) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		runs := must(sqlite.Open(t.Context(), dir))
		defer runs.Close()
		s := NewService(runs, cheap)
		test(t, s, must(s.SetUp(t.Context(), ada, home, "", "")).Secret, dir)
	})
}

func pass(d time.Duration) {
	<-time.After(d)
	synctest.Wait()
}

func TestNames(t *testing.T) {
	for _, same := range [][]string{
		{"Zoë", "ZOE\u0308", " zoë ", "Ｚｏë"}, {"Straße", "STRASSE"}, {"ΟΔΥΣΣΕΥΣ", "οδυσσευς"}, {"李 雷", "李\u3000\u3000雷"},
		{"한글", "\u1112\u1161\u11ab\u1100\u1173\u11af"}, {"علی\u200cرضا", "علیرضا"}, {"<b>x</b>"}, {strings.Repeat("é", 64)},
	} {
		for _, typed := range same {
			if name, err := cleanName(typed); err != nil || nameKey(name) != nameKey(same[0]) || nameKey(typed) != nameKey(name) {
				t.Errorf("%q is not the name %q: %v", typed, same[0], err)
			}
		}
	}
	if nameKey("zoe") == nameKey("zoë") {
		t.Error("an accent makes no difference")
	}
	for _, typed := range []string{"", "  ", "...", "a\nb", "a\x00", "a\u200bb", "a\u202eb", "a\ufe0f", "\u3164", "a\xff", strings.Repeat("a", 65)} {
		expect(t, failure(cleanName(typed)), ErrName)
	}
}

func TestPasswords(t *testing.T) {
	h, ctx := newHasher(cheap), t.Context()
	for _, refused := range []string{"", "1234567", "密码密码密码密", strings.Repeat("x", 257)} {
		expect(t, failure(h.hash(ctx, refused)), ErrPassword)
	}
	expect(t, failure(h.hash(ctx, strings.Repeat("密", 256))), nil)
	hash := must(h.hash(ctx, "café noir"))
	if hash == must(h.hash(ctx, "café noir")) {
		t.Error("there is no salt")
	}
	dearer := newHasher(Cost{N: 4, P: 2})
	for typed, want := range map[string]bool{"café noir": true, "cafe\u0301 noir": true, "Café noir": false, "café noir ": false, "": false} {
		if must(dearer.matches(ctx, typed, hash)) != want || must(h.matches(ctx, typed, "")) {
			t.Errorf("%q matches: not %v", typed, want)
		}
	}
}

// Any name waits for a turn to be hashed, so none is answered sooner.
func TestAnUnknownNameCostsAHashToo(t *testing.T) {
	withAda(t, func(t *testing.T, s *Service, _, _ string) {
		expect(t, s.passwords.turns.Acquire(t.Context(), hashesAtOnce), nil)
		answers := make(chan error, 2)
		for _, name := range []string{"ada", "nobody"} {
			go func() { answers <- failure(s.SignIn(t.Context(), Login{Name: name, Password: "a guess"}, from(2))) }()
		}
		if synctest.Wait(); len(answers) > 0 {
			t.Fatal("answered without a hash:", <-answers)
		}
		s.passwords.turns.Release(hashesAtOnce)
		expect(t, <-answers, ErrWrongSignIn)
		expect(t, <-answers, ErrWrongSignIn)
	})
}

// guess returns how many guesses were tried.
func guess(t *testing.T, s *Service, times int, attempt func(i int) (string, Client)) (tried int) {
	for i := range times {
		name, client := attempt(i)
		err := failure(s.SignIn(t.Context(), Login{Name: name, Password: "a guess"}, client))
		if _, limited := errors.AsType[*LimitError](err); !limited {
			expect(t, err, ErrWrongSignIn)
			tried++
		}
	}
	return tried
}

func TestGuessesAreLimited(t *testing.T) {
	withAda(t, func(t *testing.T, s *Service, _, _ string) {
		inOneSite := func(i int) Client { return Client{Address: netip.MustParseAddr(fmt.Sprintf("2001:db8:0:%x::1", i))} }
		for name, c := range map[string]struct {
			want    int
			attempt func(int) (string, Client)
		}{
			"one name from one address":  {5, func(i int) (string, Client) { return []string{"ada", "ADA "}[i%2], from(2) }},
			"an unknown name":            {5, func(int) (string, Client) { return "nobody", from(2) }},
			"one name from anywhere":     {20, func(i int) (string, Client) { return "ada", from(100 + i) }},
			"any name from one address":  {30, func(i int) (string, Client) { return fmt.Sprint(i), from(2) }},
			"any name from an IPv6 site": {30, func(i int) (string, Client) { return fmt.Sprint(i), inOneSite(i) }},
		} {
			// Buckets that share a cell can only lower the number.
			if tried := guess(t, s, 50, c.attempt); tried > c.want || tried < c.want/2 {
				t.Errorf("%s: %d guesses were tried, want %d", name, tried, c.want)
			}
			pass(time.Hour)
		}
	})
}

func TestAStrangerLocksNobodyOut(t *testing.T) {
	withAda(t, func(t *testing.T, s *Service, _, _ string) {
		guess(t, s, 600, func(int) (string, Client) {
			pass(time.Second)
			return "ada", from(2)
		})
		office := from(3)
		for range 10 { // Right passwords use nothing up.
			expect(t, failure(s.SignIn(t.Context(), ada, office)), nil)
		}
		guess(t, s, 30, func(i int) (string, Client) { return "ada", from(100 + i) })
		expect(t, failure(s.SignIn(t.Context(), ada, office)), nil)
		limited, ok := errors.AsType[*LimitError](failure(s.SignIn(t.Context(), ada, from(4))))
		if !ok {
			t.Fatal("the name is not limited")
		}
		pass(limited.Wait)
		expect(t, failure(s.SignIn(t.Context(), ada, from(4))), nil)
	})
}

func TestLimitsTakeBoundedMemory(t *testing.T) {
	var a attempts
	victim := bucket{allowance: allowance{burst: 1, interval: time.Hour}, name: "ada"}
	expect(t, a.take(victim), nil)
	for i := range 3 * cells {
		_ = a.take(from(i).bucket())
	}
	if len(a.fullAt) > cells || a.take(victim) == nil {
		t.Errorf("%d cells, or the flood freed a name", len(a.fullAt))
	}
}

func TestGrantsExpireAndAreStoredAsHashes(t *testing.T) {
	withAda(t, func(t *testing.T, s *Service, cookie, dir string) {
		ctx := t.Context()
		caller := must(s.Authenticate(ctx, store.SignIn, cookie, home))
		_, token, err := s.NewToken(ctx, caller, "ci", 2*SignInLifetime)
		expect(t, err, nil)
		for _, path := range must(filepath.Glob(filepath.Join(dir, sqlite.FileName+"*"))) {
			for _, secret := range []string{cookie, token, ada.Password} {
				if bytes.Contains(must(os.ReadFile(path)), []byte(secret)) {
					t.Errorf("%s holds %s", path, secret)
				}
			}
		}
		expect(t, failure(s.Authenticate(ctx, store.APIToken, cookie, home)), ErrNotSignedIn)
		pass(SignInLifetime)
		expect(t, failure(s.Authenticate(ctx, store.SignIn, cookie, home)), ErrNotSignedIn)
		caller = must(s.Authenticate(ctx, store.APIToken, token, Client{Address: home.Address, UserAgent: "curl"}))
		left := must(s.Grants(ctx, caller, store.GrantFilter{AccountID: caller.ID}))
		if len(left) != 1 || !left[0].Current || left[0].UserAgent != "curl" || !left[0].UsedAt.Equal(now()) {
			t.Errorf("left: %+v", left)
		}
		pass(SignInLifetime)
		expect(t, failure(s.Authenticate(ctx, store.APIToken, token, home)), ErrNotSignedIn)
	})
}

func TestAWatchEndsWithItsAccess(t *testing.T) {
	withAda(t, func(t *testing.T, s *Service, _, _ string) {
		ctx, elsewhere := t.Context(), NewService(s.store, cheap)
		for i, c := range []struct {
			by     *Service
			change Change
			wait   time.Duration
			ends   bool
		}{
			{s, Change{Name: new("renamed")}, time.Minute, false},
			{s, Change{Disabled: new(true)}, 0, true},
			{s, Change{Role: new(User)}, 0, true},
			{elsewhere, Change{Password: &ada.Password}, recheckEvery, true},
		} {
			login := Login{Name: fmt.Sprint(i), Password: ada.Password}
			id := must(s.Create(ctx, login, Admin)).ID
			watched, stop := s.Watch(ctx, must(s.Authenticate(ctx, store.SignIn, must(s.SignIn(ctx, login, home)).Secret, home)))
			must(c.by.Change(ctx, id, c.change))
			if pass(c.wait); (watched.Err() != nil) != c.ends {
				t.Errorf("change %d: %v", i, watched.Err())
			}
			stop()
		}
	})
}

func BenchmarkSignIn(b *testing.B) {
	h := newHasher(DefaultCost)
	for b.Loop() {
		must(h.matches(b.Context(), ada.Password, ""))
	}
}
