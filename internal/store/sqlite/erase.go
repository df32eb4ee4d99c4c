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
	// A checkpoint waits for readers and writers, but not for another checkpoint.
	_, err := backoff.Retry(ctx, func() (busy bool, err error) {
		if err := s.db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int)); err != nil {
			return false, backoff.Permanent(err)
		}
		if busy {
			err = errors.New("another process is holding the database")
		}
		return busy, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	if err != nil {
		return fmt.Errorf("the change is saved, but old bytes stay on disk until every process has closed the database: %w", err)
	}
	return nil
}
