package sqlite

import (
	"context"
	"fmt"
	"iter"

	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlstore"
)

const insertEvent = `INSERT INTO events (` + sqlstore.EventColumns + `) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`

// prepareAppends compiles the statements of every event but a run's first.
func (s *Store) prepareAppends(ctx context.Context) error {
	advance, err := sqlstore.AdvanceRun(store.Entry{}, "TRUE", new(sqlstore.Args))
	if err != nil {
		return err
	}
	return s.Prepare(ctx, advance, insertEvent, insertBlob)
}

// Append implements store.Store.
func (s *Store) Append(ctx context.Context, entry store.Entry) error {
	return s.AppendAll(ctx, func(yield func(store.Entry, error) bool) { yield(entry, nil) })
}

// AppendAll implements store.Store.
func (s *Store) AppendAll(ctx context.Context, entries iter.Seq2[store.Entry, error]) error {
	return s.Transact(ctx, func(tx sqlstore.Conn) error {
		for entry, err := range entries {
			if err != nil {
				return err
			}
			if err := appendEntry(ctx, tx, entry); err != nil {
				return fmt.Errorf("store event %d of run %s: %w", entry.Event.Seq, entry.Summary.RunID, err)
			}
		}
		return nil
	})
}

func appendEntry(ctx context.Context, tx sqlstore.Conn, entry store.Entry) error {
	var args sqlstore.Args
	advance, err := sqlstore.AdvanceRun(entry, "TRUE", &args)
	if err != nil {
		return err
	}
	switch changed, err := tx.Exec(ctx, advance, args...); {
	case err != nil:
		return err
	case changed == 0:
		return store.ErrConflict
	}
	if err := putBlobs(ctx, tx, store.Pack(entry.Blobs)); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, insertEvent, sqlstore.EventValues(entry)...)
	return err
}
