package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/storetest"
)

func TestVaultConformance(t *testing.T) {
	storetest.RunVault(t, func(t *testing.T) storetest.Connect {
		dir := t.TempDir()
		return func() store.Store { return mustOpen(t, dir) }
	})
}

// TestErasingLeavesNoBytes reads the files while another process still has them open. Rows grow
// and shrink, so that SQLite moves them between pages. With this seed it fails without the padding.
func TestErasingLeavesNoBytes(t *testing.T) {
	const rows = 60
	ctx, dir, random := t.Context(), t.TempDir(), rand.New(rand.NewPCG(3, 2))
	s := mustOpen(t, dir)
	mustOpen(t, dir)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	_, err := s.db.Exec(`PRAGMA synchronous = OFF`)
	check(err)
	check(s.InitVault(ctx, store.VaultKey{ID: "key", Salt: []byte("salt")}))
	marked := func(i int) (store.Credential, store.Profile) {
		id, text := fmt.Sprint(i), strings.Repeat(fmt.Sprintf("<mark %d>", i), 3+random.IntN(80))
		return store.Credential{ID: id, Name: id, KeyID: "key", Sealed: []byte(text)},
			store.Profile{ID: id, Name: id, CredentialID: id, Inference: event.Inference{BaseURL: strings.NewReplacer("<", "(", ">", ")").Replace(text)}}
	}
	kept := map[string]bool{}
	for i := range rows {
		c, p := marked(i)
		check(s.AddCredential(ctx, c))
		check(s.AddProfile(ctx, p))
		kept[c.ID] = true
	}
	for range 5 * rows {
		c, p := marked(random.IntN(rows))
		check(s.ReplaceSecret(ctx, c))
		check(s.UpdateProfile(ctx, p))
	}
	for _, i := range random.Perm(rows) {
		check(s.ArchiveProfile(ctx, "", fmt.Sprint(i), time.Now()))
		check(s.DeleteCredential(ctx, "", fmt.Sprint(i)))
		delete(kept, fmt.Sprint(i))
		found := map[string]bool{}
		for _, name := range []string{FileName, FileName + "-wal"} {
			data, err := os.ReadFile(filepath.Join(dir, name))
			check(err)
			for _, match := range mark.FindAllSubmatch(data, -1) {
				found[string(match[1])] = true
			}
		}
		if !maps.Equal(found, kept) {
			t.Fatalf("after erasing row %d the files hold %d rows' bytes, and should hold %d", i, len(found), len(kept))
		}
	}
}

var mark = regexp.MustCompile(`mark (\d+)[>)]`)

func TestAnErasureThatWaitsForABackupHoldsUpNoWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, s := t.Context(), mustOpen(t, t.TempDir())
		backup, err := s.reader.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
		if err == nil {
			err = errors.Join(s.AddProfile(ctx, store.Profile{ID: "p", Name: "p"}), backup.QueryRow(`SELECT count(*) FROM profiles`).Scan(new(int)))
		}
		if err != nil {
			t.Fatal(err)
		}
		erased := make(chan error, 1)
		go func() { erased <- s.ArchiveProfile(ctx, "", "p", time.Now()) }()
		start := wallClock()
		synctest.Wait()
		if err := s.SetSlots(ctx, 3); err != nil || len(erased) > 0 || wallClock()-start >= 50 {
			t.Errorf("a write gave %v after %d s, with %d erasures done", err, wallClock()-start, len(erased))
		}
		if err := errors.Join(backup.Rollback(), <-erased); err != nil {
			t.Error(err)
		}
	})
}

// wallClock gives the seconds by which SQLite waits, which synctest does not fake.
func wallClock() int64 {
	var now syscall.Timeval
	_ = syscall.Gettimeofday(&now) // It fails only for a wrong argument.
	return now.Sec
}
