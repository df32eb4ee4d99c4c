package postgres

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlstore"
)

// isLive holds for a claim whose lease has not run out. Nobody could renew while the server was
// down, so a restart starts every lease again.
const isLive = `greatest(claims.renewed, pg_postmaster_start_time()) + claims.lease > now()`

// renewalsPerLease is how many renewals in a row must fail before a lease runs out.
const renewalsPerLease = 5

// A claim is one of this process's leases. No other claim ever has the same epoch.
type claim struct {
	runID, epoch string
	end          context.CancelCauseFunc
}

type claimKey struct{}

func claimIn(ctx context.Context) *claim {
	held, _ := ctx.Value(claimKey{}).(*claim)
	return held
}

// leases renews a store's claims, over a connection that no other work can keep it from.
type leases struct {
	db       sqlstore.Conn
	renewals *pgxpool.Pool
	length   time.Duration
	holder   holder
	stop     context.CancelFunc
	renewing sync.WaitGroup

	mu   sync.Mutex
	held map[string]*claim
}

func newLeases(ctx context.Context, settings *pgxpool.Config, db sqlstore.Conn, dir string, length time.Duration) (*leases, error) {
	settings = settings.Copy()
	settings.MaxConns, settings.MinConns, settings.MinIdleConns = 1, 0, 0
	renewals, err := pgxpool.NewWithConfig(ctx, settings)
	if err != nil {
		return nil, err
	}
	l := &leases{db: db, renewals: renewals, length: length, held: map[string]*claim{}}
	if l.holder, err = newHolder(dir); err != nil {
		renewals.Close()
		return nil, err
	}
	ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	l.renewing.Go(func() {
		for ticks := time.Tick(length / renewalsPerLease); ctx.Err() == nil; {
			select {
			case <-ticks:
				l.renew(ctx)
			case <-ctx.Done():
			}
		}
	})
	return l, nil
}

// renew ends the claims that another process has taken. If the database does not answer, it is
// the fence that keeps them from writing.
func (l *leases) renew(ctx context.Context) {
	l.mu.Lock()
	lost := maps.Clone(l.held)
	l.mu.Unlock()
	if len(lost) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, l.length/2)
	defer cancel()
	rows, _ := l.renewals.Query(ctx, `UPDATE claims SET renewed = now() WHERE epoch = ANY($1) RETURNING epoch`, slices.Collect(maps.Keys(lost)))
	renewed, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return
	}
	for _, epoch := range renewed {
		delete(lost, epoch)
	}
	for _, c := range lost {
		c.end(store.ErrClaimLost)
	}
}

// drop removes claims. What it cannot remove in time runs out by itself.
func (l *leases) drop(ctx context.Context, column, value string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), l.length)
	defer cancel()
	_, err := l.db.Exec(ctx, `DELETE FROM claims WHERE `+column+` = $1`, value)
	return err
}

// dropDead removes the claims of this machine's dead processes.
func (l *leases) dropDead(ctx context.Context) error {
	return l.holder.eachDead(func(id string) error { return l.drop(ctx, "holder", id) })
}

func (l *leases) close() {
	l.stop()
	l.renewing.Wait()
	l.renewals.Close()
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.held) > 0 {
		_ = l.drop(context.Background(), "holder", l.holder.id)
		clear(l.held)
	}
	l.holder.leave()
}

// Claim implements store.Control.
func (s *Store) Claim(ctx context.Context, runID string) (context.Context, func(), error) {
	l, c := s.leases, &claim{runID: runID, epoch: rand.Text()}
	if err := l.dropDead(ctx); err != nil {
		return nil, nil, fmt.Errorf("run %s: %w", runID, err)
	}
	// The same epoch is there if an answer was lost.
	taken, err := l.db.Exec(ctx, `INSERT INTO claims (run_id, epoch, holder, renewed, lease) VALUES ($1, $2, $3, now(), make_interval(secs => $4))
		ON CONFLICT (run_id) DO UPDATE SET epoch = $2, holder = $3, renewed = clock_timestamp(), lease = excluded.lease
		WHERE claims.epoch = $2 OR NOT `+isLive, runID, c.epoch, l.holder.id, l.length.Seconds())
	if err == nil && taken == 0 {
		err = store.ErrClaimed
	}
	if err != nil {
		return nil, nil, fmt.Errorf("run %s: %w", runID, err)
	}
	held, end := context.WithCancelCause(context.WithValue(ctx, claimKey{}, c))
	c.end = end
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held[c.epoch] = c
	return held, func() {
		end(nil)
		l.mu.Lock()
		delete(l.held, c.epoch)
		l.mu.Unlock()
		_ = l.drop(ctx, "epoch", c.epoch)
	}, nil
}

// Claimed implements store.Control.
func (s *Store) Claimed(ctx context.Context, runIDs []string) (claimed []string, err error) {
	if err := s.leases.dropDead(ctx); err != nil {
		return nil, err
	}
	live, err := sqlstore.Query(ctx, s.Conn(), sqlstore.Column[string], `SELECT run_id FROM claims WHERE `+isLive)
	slices.Sort(live)
	for _, id := range runIDs {
		if _, found := slices.BinarySearch(live, id); found {
			claimed = append(claimed, id)
		}
	}
	return claimed, err
}
