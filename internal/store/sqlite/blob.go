package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
)

func putBlobs(ctx context.Context, tx *sql.Tx, blobs []event.Blob) error {
	if len(blobs) == 0 {
		return nil
	}
	insert, err := tx.PrepareContext(ctx, `INSERT INTO blobs (digest, zstd) VALUES (?, ?) ON CONFLICT DO NOTHING`)
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, blob := range blobs {
		if _, err := insert.ExecContext(ctx, blob.Digest, store.Pack(blob.Data)); err != nil {
			return err
		}
	}
	return nil
}

// Blob implements store.Store.
func (s *Store) Blob(ctx context.Context, digest event.Digest) ([]byte, error) {
	var packed []byte
	err := s.reader.QueryRowContext(ctx, `SELECT zstd FROM blobs WHERE digest = ?`, digest).Scan(&packed)
	if errors.Is(err, sql.ErrNoRows) {
		err = store.ErrNotFound
	}
	if err != nil {
		return nil, fmt.Errorf("blob %s: %w", digest, err)
	}
	return store.Unpack(digest, packed)
}
