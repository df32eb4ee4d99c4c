package worker

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"golang.org/x/time/rate"

	"github.com/inquest-eval/inquest/internal/store"
)

// jobLife is when River forgets the job of a worker that died. With no timeout it never would.
// It ends no run, since a play does not use its job's context.
const jobLife = 7 * 24 * time.Hour

// A riverCourier makes each ticket a job, in a River queue named after its pool. River picks the
// worker and keeps to its capacity. It cannot tell a dead worker from a busy one, so it never
// retries: a run that is taken back gets a new ticket, and a new job.
type riverCourier struct {
	driver *riverpgxv5.Driver
	sender *river.Client[pgx.Tx]
	log    *slog.Logger
}

type ticketJob struct {
	RunID  string `json:"run_id"`
	Ticket int64  `json:"ticket"`
}

func (ticketJob) Kind() string { return "run" }

func (q *Queue) newRiverCourier(ctx context.Context, pool *pgxpool.Pool) (c riverCourier, err error) {
	c = riverCourier{driver: riverpgxv5.New(pool), log: slog.New(terse{q.log.Handler(), new(sync.Map)})}
	if err := c.migrate(ctx, pool); err != nil {
		return c, fmt.Errorf("create the tables for jobs: %w", err)
	}
	c.sender, err = river.NewClient(c.driver, &river.Config{Logger: c.log, MaxAttempts: 1, FetchCooldown: river.FetchCooldownMin})
	return c, err
}

// migrate keeps out other processes that start at the same time, which River does not.
func (c riverCourier) migrate(ctx context.Context, pool *pgxpool.Pool) error {
	migrator, err := rivermigrate.New(c.driver, &rivermigrate.Config{Logger: c.log})
	if err != nil {
		return err
	}
	locker, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer locker.Close(context.WithoutCancel(ctx))
	// The timeout frees the lock of a process that froze.
	if _, err := locker.Exec(ctx, `SET idle_session_timeout = '20s'; SELECT pg_advisory_lock(x'696e7110'::int)`); err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func (c riverCourier) send(ctx context.Context, admitted []store.QueuedRun) error {
	jobs := make([]river.InsertManyParams, len(admitted))
	for i, run := range admitted {
		jobs[i] = river.InsertManyParams{Args: ticketJob{run.RunID, run.Ticket}, InsertOpts: &river.InsertOpts{Queue: run.Pool}}
	}
	_, err := c.sender.InsertMany(ctx, jobs)
	return err
}

func (c riverCourier) deliver(ctx context.Context, w *worker) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[ticketJob]) error {
		w.play(job.Args.RunID, job.Args.Ticket)
		return nil
	}))
	client, err := river.NewClient(c.driver, &river.Config{
		ID: w.id, Logger: c.log, Workers: workers, Queues: map[string]river.QueueConfig{w.pool: {MaxWorkers: w.Capacity}},
		JobTimeout: jobLife, FetchPollInterval: w.tick(), FetchCooldown: w.tick() / 10,
	})
	if err != nil {
		return err
	}
	if err := client.Start(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	<-ctx.Done()
	return client.Stop(context.WithoutCancel(ctx))
}

// terse leaves out River's account of its routine, and repeats a warning only once a minute:
// during an outage there is one for every poll.
type terse struct {
	slog.Handler
	said *sync.Map
}

func (h terse) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h terse) Handle(ctx context.Context, record slog.Record) (err error) {
	limit, _ := h.said.LoadOrStore(record.Message, &rate.Sometimes{Interval: time.Minute})
	limit.(*rate.Sometimes).Do(func() { err = h.Handler.Handle(ctx, record) })
	return err
}
