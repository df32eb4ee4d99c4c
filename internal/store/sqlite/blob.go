package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
)

// maxBlobBytes keeps a damaged blob from unpacking without end.
const maxBlobBytes = 256 << 20

// The options are constants and valid, and neither codec allocates until it is used.
var (
	compressor, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20),
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBlobBytes))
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
		if _, err := insert.ExecContext(ctx, blob.Digest, compressor.EncodeAll(blob.Data, nil)); err != nil {
			return err
		}
	}
	return nil
}

// Blob implements store.Store.
func (s *Store) Blob(ctx context.Context, digest event.Digest) ([]byte, error) {
	var packed []byte
	err := s.db.QueryRowContext(ctx, `SELECT zstd FROM blobs WHERE digest = ?`, digest).Scan(&packed)
	if errors.Is(err, sql.ErrNoRows) {
		err = store.ErrNotFound
	}
	if err != nil {
		return nil, fmt.Errorf("blob %s: %w", digest, err)
	}
	data, err := decompressor.DecodeAll(packed, nil)
	if err != nil || event.Sum(data) != digest {
		return nil, fmt.Errorf("blob %s: %w", digest, store.ErrCorrupt)
	}
	return data, nil
}
