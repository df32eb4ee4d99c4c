package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlstore"
)

// A claim is a lock on a file, which the kernel frees the moment that its holder dies. Claims
// are taken and removed under one further lock, so that nobody locks a file that is about to go.
func (s *Store) guarded(use func() error) error {
	dir := s.claimDir()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	guard := flock.New(dir + ".lock")
	if err := guard.Lock(); err != nil {
		return err
	}
	defer guard.Close()
	return use()
}

func (s *Store) claimDir() string { return filepath.Join(s.dir, "claims") }

func (s *Store) claimFile(runID string) string {
	return filepath.Join(s.claimDir(), url.PathEscape(runID)+".lock")
}

// Claim implements store.Control. A frozen holder keeps its lock, so no claim is ever lost.
func (s *Store) Claim(ctx context.Context, runID string) (context.Context, func(), error) {
	claim := flock.New(s.claimFile(runID))
	err := s.guarded(func() error {
		taken, err := claim.TryLock()
		if err == nil && !taken {
			return store.ErrClaimed
		}
		return err
	})
	if err != nil {
		return nil, nil, fmt.Errorf("run %s: %w", runID, err)
	}
	return ctx, func() {
		_ = s.guarded(func() error { return os.Remove(claim.Path()) }) // A file that is left holds nobody back.
		_ = claim.Close()
	}, nil
}

// Claimed implements store.Control.
func (s *Store) Claimed(_ context.Context, runIDs []string) (claimed []string, err error) {
	err = s.guarded(func() error {
		claimed, err = s.claimed(runIDs)
		return err
	})
	return claimed, err
}

func (s *Store) claimed(runIDs []string) (claimed []string, _ error) {
	for _, id := range runIDs {
		probe := flock.New(s.claimFile(id), flock.SetFlag(os.O_RDONLY))
		free, err := probe.TryLock()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err == nil && !free {
			claimed = append(claimed, id)
		}
		_ = probe.Close()
	}
	return claimed, nil
}

// WhileIdle calls read while no process can claim a run or write. It gives [store.ErrClaimed] if
// a run is being driven.
func (s *Store) WhileIdle(ctx context.Context, read func() error) error {
	return s.guarded(func() error {
		return s.Transact(ctx, func(tx sqlstore.Conn) error {
			ids, err := sqlstore.Query(ctx, tx, sqlstore.Column[string], `SELECT id FROM runs`)
			if err == nil {
				ids, err = s.claimed(ids)
			}
			if err != nil {
				return err
			}
			if len(ids) > 0 {
				return fmt.Errorf("run %s: %w", ids[0], store.ErrClaimed)
			}
			return read()
		})
	})
}
