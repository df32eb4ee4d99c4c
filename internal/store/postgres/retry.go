package postgres

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// patience is how long a statement waits for a database that is away.
const patience = time.Minute

// outwait repeats an attempt until the database answers it.
func outwait(ctx context.Context, attempt func() error) error {
	waits := &backoff.ExponentialBackOff{InitialInterval: 20 * time.Millisecond, MaxInterval: time.Second, Multiplier: 1.5, RandomizationFactor: 0.3}
	var last error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		if last = attempt(); isAway(last) {
			return struct{}{}, last
		}
		return struct{}{}, nil
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(patience))
	if err != nil {
		return err
	}
	return last
}

// isAway tells a broken connection from a statement that was refused.
func isAway(err error) bool {
	if refusal, answered := errors.AsType[*pgconn.PgError](err); answered {
		const connectionClass, shutdownClass, tooManyConnections, idleTooLong, databaseDropped = "08", "57P", "53300", "25P03", "57P04"
		code := refusal.Code
		return strings.HasPrefix(code, connectionClass) || strings.HasPrefix(code, shutdownClass) && code != databaseDropped ||
			code == tooManyConnections || code == idleTooLong
	}
	_, network := errors.AsType[net.Error](err)
	return network || pgconn.SafeToRetry(err) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
