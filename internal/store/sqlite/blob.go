package sqlite

import (
	"context"
	"fmt"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlstore"
)

const insertBlob = `INSERT INTO blobs (digest, zstd) VALUES (?, ?) ON CONFLICT DO NOTHING`

func putBlobs(ctx context.Context, tx sqlstore.Conn, blobs []store.PackedBlob) error {
	for _, blob := range blobs {
		if _, err := tx.Exec(ctx, insertBlob, blob.Digest, blob.Zstd); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) eachBlob(ctx context.Context, visit func(store.PackedBlob) error) error {
	rows, err := s.reader.QueryContext(ctx, `SELECT digest, zstd FROM blobs`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var blob store.PackedBlob
		if err := rows.Scan(&blob.Digest, &blob.Zstd); err != nil {
			return err
		}
		if err := visit(blob); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Blob implements store.Store.
func (s *Store) Blob(ctx context.Context, digest event.Digest) ([]byte, error) {
	var packed []byte
	if err := sqlstore.On(s.reader).QueryRow(ctx, `SELECT zstd FROM blobs WHERE digest = ?`, digest).Scan(&packed); err != nil {
		return nil, fmt.Errorf("blob %s: %w", digest, err)
	}
	return store.Unpack(digest, packed)
}

// CheckBlobs implements store.Store.
func (*Store) CheckBlobs(context.Context) error { return nil }
