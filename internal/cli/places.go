package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"

	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/backup"
	"github.com/inquest-eval/inquest/internal/store/postgres"
	"github.com/inquest-eval/inquest/internal/store/sqlite"
)

func homeDir() string { return place("INQUEST_HOME", xdg.DataHome) }

func cacheDir() string { return place("INQUEST_CACHE", xdg.CacheHome) }

func archiveDir() string { return filepath.Join(homeDir(), "archives") }

// socketDir holds a socket for each run that waits for an external agent.
func socketDir() string { return filepath.Join(homeDir(), "sockets") }

func place(variable, xdgFolder string) string {
	dir := cmp.Or(os.Getenv(variable), filepath.Join(xdgFolder, "inquest"))
	if absolute, err := filepath.Abs(dir); err == nil {
		return absolute
	}
	return dir
}

func vaultKeyFile() string { return filepath.Join(homeDir(), "vault.key") }

func heldOutSecretFile() string { return filepath.Join(homeDir(), "held-out.secret") }

func openStore(ctx context.Context) (store.Store, error) { return openDatabase(ctx) }

// A database is a store that can be copied whole.
type database interface {
	store.Store
	backup.Store
}

func openDatabase(ctx context.Context) (database, error) {
	if url := os.Getenv(postgres.URLVariable); url != "" {
		runs, err := openPostgres(ctx, url)
		if err != nil {
			return nil, fmt.Errorf("$%s: %w", postgres.URLVariable, err)
		}
		return runs, nil
	}
	runs, err := sqlite.Open(ctx, homeDir())
	if err != nil {
		return nil, fmt.Errorf("%w\nSet $INQUEST_HOME to keep runs in another folder", err)
	}
	return runs, nil
}

func openPostgres(ctx context.Context, url string) (*postgres.Store, error) {
	return postgres.Open(ctx, postgres.Config{URL: url, BlobURL: os.Getenv(postgres.BlobURLVariable), Dir: homeDir()})
}

// storeName says in a message where runs are kept.
func storeName() string {
	if os.Getenv(postgres.URLVariable) != "" {
		return "$" + postgres.URLVariable
	}
	return homeDir()
}
