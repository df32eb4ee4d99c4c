package sqlite

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// emptyLog empties the write-ahead log, which holds pages as they were before an erasure.
func (s *Store) emptyLog(ctx context.Context) error {
	waits := &backoff.ExponentialBackOff{InitialInterval: 20 * time.Millisecond, MaxInterval: time.Second, Multiplier: 2, RandomizationFactor: 0.3}
	_, err := backoff.Retry(ctx, func() (bool, error) {
		busy, err := s.checkpoint(ctx)
		if err != nil {
			return false, backoff.Permanent(err)
		}
		if busy {
			err = errors.New("a backup or another process is holding the database")
		}
		return busy, err
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(time.Minute))
	if err != nil {
		return fmt.Errorf("the change is saved, but old bytes stay on disk until every process has closed the database: %w", err)
	}
	return nil
}

// checkpoint keeps out every writer while it waits for readers, so it waits only for a short query.
func (s *Store) checkpoint(ctx context.Context) (busy bool, err error) {
	writer, err := s.db.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer writer.Close()
	if _, err := writer.ExecContext(ctx, `PRAGMA busy_timeout(100)`); err != nil {
		return false, err
	}
	err = writer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int))
	_, restoring := writer.ExecContext(ctx, `PRAGMA `+busyTimeout)
	return busy, errors.Join(err, restoring)
}
