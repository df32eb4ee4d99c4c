package postgres

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlstore"
)

// answerTimeout ends an attempt on a connection that has gone silent.
const answerTimeout = 20 * time.Second

// Append implements store.Store. It is one statement, so a process that freezes holds no lock.
func (s *Store) Append(ctx context.Context, entry store.Entry) error {
	err := s.blobs.Put(ctx, store.Pack(entry.Blobs))
	if repeated := false; err == nil {
		err = outwait(ctx, func() error {
			ctx, cancel := context.WithTimeout(ctx, answerTimeout)
			defer cancel()
			db := sqlstore.On(s.db)
			err := s.insert(ctx, db, entry)
			if repeated && (errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrClaimLost)) {
				err = unlessStored(ctx, db, entry, err)
			}
			repeated = true
			return err
		})
	}
	return about(entry, err)
}

// unlessStored recognises an earlier attempt that was committed, and whose answer was lost.
func unlessStored(ctx context.Context, db sqlstore.Conn, entry store.Entry, refusal error) error {
	err := db.QueryRow(ctx, `SELECT seq FROM events WHERE run_id = $1 AND seq = $2 AND hash = $3`,
		entry.Summary.RunID, entry.Event.Seq, entry.Event.Hash).Scan(new(int))
	if errors.Is(err, store.ErrNotFound) {
		return refusal
	}
	return err
}

// AppendAll implements store.Store. It outwaits a restart only before its first entry.
func (s *Store) AppendAll(ctx context.Context, entries iter.Seq2[store.Entry, error]) error {
	return s.Transact(ctx, func(tx sqlstore.Conn) error {
		if claimIn(ctx) == nil {
			if _, err := tx.Exec(ctx, allowIdle); err != nil {
				return err
			}
		}
		for entry, err := range entries {
			if err != nil {
				return err
			}
			if err = s.blobs.Put(ctx, store.Pack(entry.Blobs)); err == nil {
				err = s.insert(ctx, tx, entry)
			}
			if err != nil {
				return about(entry, err)
			}
		}
		return nil
	})
}

func about(entry store.Entry, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("store event %d of run %s: %w", entry.Event.Seq, entry.Summary.RunID, err)
}

// insert stores an event behind the fence: the caller's claim must still be the run's, or else
// nobody may have one. A takeover waits for the lock on the claim, and so reads the whole log.
func (s *Store) insert(ctx context.Context, db sqlstore.Conn, entry store.Entry) error {
	var args sqlstore.Args
	runID, held := entry.Summary.RunID, claimIn(ctx)
	fence := `NOT EXISTS (SELECT FROM claims WHERE run_id = ` + args.Add(runID) + ` AND ` + isLive + `)`
	if held != nil && held.runID != runID {
		held = nil
	} else if held != nil {
		fence = `EXISTS (SELECT FROM claims WHERE run_id = $1 AND epoch = ` + args.Add(held.epoch) + ` FOR SHARE)`
	}
	advance, err := sqlstore.AdvanceRun(entry, `(SELECT open FROM fence)`, &args)
	if err != nil {
		return err
	}
	statement := `WITH fence AS (SELECT ` + fence + ` AS open), run AS (` + advance + ` RETURNING id),
		event AS (INSERT INTO events (` + sqlstore.EventColumns + `) SELECT ` + args.Add(sqlstore.EventValues(entry)...) + ` FROM run)
		SELECT open, EXISTS (SELECT FROM run) FROM fence`
	var open, stored bool
	switch err := db.QueryRow(ctx, statement, args...).Scan(&open, &stored); {
	case err != nil || stored:
		return err
	case held != nil && !open:
		held.end(store.ErrClaimLost)
		return store.ErrClaimLost
	}
	return store.ErrConflict
}

// Blob implements store.Store.
func (s *Store) Blob(ctx context.Context, digest event.Digest) ([]byte, error) {
	packed, err := s.blobs.Get(ctx, digest)
	if err != nil {
		return nil, err
	}
	return store.Unpack(digest, packed)
}

// CheckBlobs implements store.Store.
func (s *Store) CheckBlobs(ctx context.Context) error {
	empty := event.NewBlob(nil)
	err := s.blobs.Put(ctx, store.Pack([]event.Blob{empty}))
	if err == nil {
		_, err = s.Blob(ctx, empty.Digest)
	}
	return err
}
