package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/monitor/host"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/vault"
	"github.com/inquest-eval/inquest/scenario"
)

const (
	// DefaultGrace is how long a worker that shuts down waits for a safe boundary.
	DefaultGrace = 60 * time.Second
	// forgetAfter is how long a silent worker stays on the list.
	forgetAfter = 15 * time.Minute
)

var (
	errShutdown = errors.New("its worker shut down; it goes on by itself")
	errDraining = errors.New("the installation was drained; it goes on by itself")
)

// Options describe a process's own worker.
type Options struct {
	// Runner's Store and Control are the queue's, whatever is set here.
	Runner runner.Config
	// Scenarios are those that Open knows. The worker is offered no other's runs.
	Scenarios []scenario.Scenario
	// Open returns the spec of a stored run, with the access of the run's owner. Its error becomes
	// the reason of a resumable failure, which the owner reads.
	Open func(ctx context.Context, run event.Summary) (runner.Spec, error)
	// Vault, unless nil, must open for the worker to take runs. Leave it nil where no other machine
	// could play them, so that only the runs that need it fail.
	Vault *vault.Vault
	// Capacity is how many runs the worker plays at once, and [MaxSlots] if it is zero.
	Capacity int
	// Grace is [DefaultGrace] if it is zero. After it, runs are paused at once.
	Grace time.Duration
	// Home is the folder whose disk is reported besides the cache's. It may be empty.
	Home string
}

type worker struct {
	*Queue
	Options
	id, pool  string
	needs     []string
	startedAt time.Time
	player    *runner.Runner
	meter     host.Meter

	// Runs pause at their next safe boundary once stopping is done, and at once when halting is.
	stopping, halting context.Context
	stop, halt        context.CancelCauseFunc

	// blobsAway is set from when the blobs' location fails a check until it passes one.
	blobsAway atomic.Bool

	mu        sync.Mutex
	active    map[int64]*play
	findings  []sandbox.Finding
	checkedAt time.Time
	unfit     error
	endings   map[Ending]int64
}

func (q *Queue) newWorker(ctx context.Context, options Options) (*worker, error) {
	if options.Capacity = cmp.Or(options.Capacity, MaxSlots); options.Capacity < 1 || options.Capacity > MaxSlots {
		return nil, ErrSlots
	}
	w := &worker{
		Queue: q, Options: options, id: runner.NewID(), startedAt: time.Now(), active: map[int64]*play{}, endings: map[Ending]int64{},
		meter: host.Meter{Home: options.Home, Cache: options.Runner.CacheDir}, needs: []string{},
	}
	for _, s := range options.Scenarios {
		w.needs = append(w.needs, store.Need(s.Name, s.Version))
	}
	slices.Sort(w.needs)
	w.pool = strings.TrimPrefix(string(event.Sum([]byte(strings.Join(w.needs, "\n")))), "sha256:")[:12]
	w.Runner.Store, w.Runner.Control = guarded{q.store}, guarded{q.store}
	w.Runner.Progress = cmp.Or(w.Runner.Progress, io.Discard)
	var err error
	if w.player, err = runner.New(ctx, w.Runner); err == nil {
		err = w.checkFitness(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("this machine cannot play runs: %w", err)
	}
	return w, nil
}

func (w *worker) work(ctx context.Context, post courier) error {
	alive, leave := context.WithCancel(context.WithoutCancel(ctx))
	w.halting, w.halt = context.WithCancelCause(alive)
	w.stopping, w.stop = context.WithCancelCause(alive)
	defer context.AfterFunc(ctx, func() {
		w.stop(errShutdown)
		w.log.Info("worker stopping", "worker", w.id)
	})()
	stopped := newSignal()
	var loops sync.WaitGroup
	loops.Go(func() { w.repeat(alive, "send a heartbeat", w.beat, stopped, w.sendHeartbeat) })
	loops.Go(func() { w.repeat(alive, "look for a drain", w.tick(), nil, w.heed) })
	loops.Go(func() { w.repeat(w.stopping, "archive a cancelled run", w.beat, nil, w.archiveCancelled) })
	loops.Go(func() {
		<-w.stopping.Done()
		stopped.raise()
		select {
		case <-time.After(cmp.Or(w.Grace, DefaultGrace)):
			w.halt(errShutdown)
		case <-alive.Done():
		}
	})
	w.log.Info("worker started", "worker", w.id, "slots", w.Capacity)
	err := post.deliver(w.stopping, w)
	leave()
	loops.Wait()

	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), w.beat)
	defer cancel()
	_ = w.store.ForgetWorker(last, w.id) // Otherwise it is listed as stale for a while.
	w.log.Info("worker stopped", "worker", w.id)
	return cmp.Or(w.unfit, err)
}

func (w *worker) sendHeartbeat(ctx context.Context) error {
	beat := Heartbeat{
		ID: w.id, Version: w.version, StartedAt: w.startedAt, Capacity: w.Capacity, RunIDs: []string{}, Stopping: w.stopping.Err() != nil,
		Scenarios: w.needs, Pool: w.pool, Backend: w.player.Sandbox().Backend, Load: w.meter.Read(ctx),
	}
	beat.Host, _ = os.Hostname() // It is only shown.
	w.mu.Lock()
	beat.Findings, beat.CheckedAt = w.findings, w.checkedAt
	for _, p := range w.active {
		beat.RunIDs = append(beat.RunIDs, p.RunID)
	}
	w.mu.Unlock()
	slices.Sort(beat.RunIDs)
	report, err := json.Marshal(beat)
	if err != nil {
		return err
	}
	defer w.changed.raise()
	return w.store.Beat(ctx, w.id, report, forgetAfter)
}

func (w *worker) plays() map[int64]*play {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.active)
}

// heed pauses the runs that another process has asked to: all of them, or a stopped batch's.
func (w *worker) heed(ctx context.Context) error {
	plays := w.plays()
	if len(plays) == 0 {
		return nil
	}
	gate, err := w.store.Gate(ctx)
	if err != nil {
		return err
	}
	admitted, err := w.store.Admitted(ctx)
	for _, run := range admitted {
		switch p := plays[run.Ticket]; {
		case p == nil:
		case run.Stopped != "":
			p.drain(errors.New(run.Stopped))
		case gate.Draining:
			p.drain(errDraining)
		}
	}
	return err
}

// Activity is what this process's worker does and has done.
type Activity struct {
	Active  int
	Endings map[Ending]int64
}

// Activity is zero for a process that has no worker.
func (q *Queue) Activity() Activity {
	w := q.local.Load()
	if w == nil {
		return Activity{}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return Activity{Active: len(w.active), Endings: maps.Clone(w.endings)}
}
