package postgres

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/pgtest"
)

const shortLease = 300 * time.Millisecond

// drive claims a new run, and writes its first event.
func drive(t *testing.T, s *Store) (context.Context, *store.Journal) {
	held, _, err := s.Claim(t.Context(), "run")
	check(t, err)
	journal := store.NewJournal(s, "run", nil)
	_, err = journal.Append(held, 0, &event.RunStarted{RunID: "run"})
	check(t, err)
	return held, journal
}

// freeze stops a store's renewals, as SIGSTOP would.
func freeze(s *Store) {
	s.leases.stop()
	s.leases.renewing.Wait()
}

func takeOver(t *testing.T, s *Store) (release func()) {
	release, err := backoff.Retry(t.Context(), func() (func(), error) {
		_, release, err := s.Claim(t.Context(), "run")
		return release, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	check(t, err)
	return release
}

func expectEvents(t *testing.T, s *Store, want int) {
	t.Helper()
	if events, err := s.Events(t.Context(), "run", 0, want+1); err != nil || len(events) != want {
		t.Errorf("the log has %d events, %v; want %d", len(events), err, want)
	}
}

func TestAFrozenHolderNeverWritesAgain(t *testing.T) {
	config := newConfig(t)
	config.Lease = shortLease
	frozen, heir := mustOpen(t, config), mustOpen(t, config)
	held, journal := drive(t, frozen)
	freeze(frozen)
	release := takeOver(t, heir)
	// The heir has written nothing, so only the fence stands in the way, also after its release.
	for range 2 {
		if _, err := journal.Append(held, 0, &event.Notice{}); !errors.Is(err, store.ErrClaimLost) {
			t.Errorf("the frozen holder's event gives %v", err)
		}
		release()
	}
	if cause := context.Cause(held); !errors.Is(cause, store.ErrClaimLost) {
		t.Errorf("its context ended with %v", cause)
	}
	expectEvents(t, heir, 1)
}

func TestARenewalKeepsAClaimOrLearnsOfItsLoss(t *testing.T) {
	config := newConfig(t)
	holder, other := mustOpen(t, config), mustOpen(t, config)
	held, journal := drive(t, holder)
	freeze(holder)
	age := func() {
		_, err := other.db.Exec(`UPDATE claims SET lease = now() - pg_postmaster_start_time(), renewed = now() - interval '1 day'`)
		check(t, err)
	}
	if _, err := journal.Append(t.Context(), 0, &event.Notice{}); !errors.Is(err, store.ErrConflict) {
		t.Errorf("an event without the claim gives %v", err)
	}
	age()
	holder.leases.renew(t.Context())
	if _, _, err := other.Claim(t.Context(), "run"); !errors.Is(err, store.ErrClaimed) || held.Err() != nil {
		t.Errorf("after a renewal another claim gives %v, and the holder has %v", err, held.Err())
	}
	age()
	_, _, err := other.Claim(t.Context(), "run")
	check(t, err)
	holder.leases.renew(t.Context())
	if cause := context.Cause(held); !errors.Is(cause, store.ErrClaimLost) {
		t.Errorf("the holder's context has %v", cause)
	}
}

func TestAHolderLearnsOfItsLossUnasked(t *testing.T) {
	config := newConfig(t)
	config.Lease = shortLease
	s := mustOpen(t, config)
	held, _ := drive(t, s)
	_, err := s.db.Exec(`UPDATE claims SET epoch = 'another'`)
	check(t, err)
	if <-held.Done(); !errors.Is(context.Cause(held), store.ErrClaimLost) {
		t.Errorf("got %v", context.Cause(held))
	}
}

func TestFreezingInATransactionBlocksNoTakeover(t *testing.T) {
	t.Parallel() // It waits for the server's timeout.
	config := newConfig(t)
	config.Lease = shortLease
	frozen, heir := mustOpen(t, config), mustOpen(t, config)
	held, journal := drive(t, frozen)
	freeze(frozen)
	err := frozen.AppendAll(held, func(yield func(store.Entry, error) bool) {
		entry, _, err := journal.Draft(event.Event{}, &event.Notice{})
		yield(entry, err)
		takeOver(t, heir)
	})
	if err == nil {
		t.Error("the frozen transaction was committed")
	}
	expectEvents(t, heir, 1)
}

func TestADeadHolderOnThisMachineIsReplacedAtOnce(t *testing.T) {
	config := newConfig(t)
	config.Lease = time.Hour
	dead, near := mustOpen(t, config), mustOpen(t, config)
	far := mustOpen(t, Config{URL: config.URL, BlobURL: dead.blobs.String(), Dir: t.TempDir()})
	drive(t, dead)
	check(t, dead.leases.holder.lock.Close()) // The kernel does this for a process that dies.
	if _, _, err := far.Claim(t.Context(), "run"); !errors.Is(err, store.ErrClaimed) {
		t.Errorf("another machine's claim gives %v", err)
	}
	_, _, err := near.Claim(t.Context(), "run")
	check(t, err)
}

func TestARunOutlastsARestart(t *testing.T) {
	t.Parallel()
	server := pgtest.NewServer(t)
	s := mustOpen(t, Config{URL: server.URL(t), Dir: t.TempDir()})
	held, journal := drive(t, s)
	_, err := s.db.Exec(`UPDATE claims SET renewed = now() - interval '1 day'`)
	check(t, err)
	freeze(s)
	server.Stop(t)
	if _, err := s.Ping(t.Context()); err == nil {
		t.Error("a stopped server answers")
	}
	var work sync.WaitGroup
	var failures [4]error
	work.Go(func() { _, failures[0] = journal.Append(held, 0, &event.Notice{}) })
	work.Go(func() { _, failures[1] = s.Orders(held, "run") })
	work.Go(func() { failures[2] = s.HoldOff(held, "account", time.Now()) })
	work.Go(func() { failures[3] = s.AddProfile(held, store.Profile{ID: "p", Name: "p"}) })
	server.Start(t)
	if _, _, err := s.Claim(t.Context(), "run"); !errors.Is(err, store.ErrClaimed) {
		t.Errorf("just after the restart another claim gives %v", err)
	}
	work.Wait()
	check(t, errors.Join(append(failures[:], held.Err())...))
	expectEvents(t, s, 2)
}

// A cutter passes connections on to a server, and breaks one in place of an answer.
type cutter struct {
	// trigger is text in the request whose answer is lost.
	trigger []byte
	cuts    atomic.Int32
}

func (c *cutter) serve(listener net.Listener, address string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		var doomed atomic.Bool
		go relay(server, client, func(data []byte) bool {
			if bytes.Contains(data, c.trigger) && c.cuts.Add(1) == 1 {
				doomed.Store(true)
			}
			return true
		})
		// The server is ready for the next query only after it has committed.
		const ready = "Z\x00\x00\x00\x05I"
		go relay(client, server, func(data []byte) bool { return !doomed.Load() || !bytes.HasSuffix(data, []byte(ready)) })
	}
}

func relay(to io.WriteCloser, from io.Reader, pass func([]byte) bool) {
	defer to.Close()
	for buffer := make([]byte, 1<<16); ; {
		n, err := from.Read(buffer)
		if err != nil || !pass(buffer[:n]) {
			return
		}
		_, _ = to.Write(buffer[:n])
	}
}

func TestACommitWhoseAnswerWasLostCountsOnce(t *testing.T) {
	config := newConfig(t)
	database, err := url.Parse(config.URL)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	c := &cutter{trigger: []byte("lose this answer")}
	go c.serve(listener, database.Host)
	database.Host = listener.Addr().String()
	config.URL = database.String()

	s := mustOpen(t, config)
	held, journal := drive(t, s)
	for _, text := range []string{string(c.trigger), "the next"} {
		_, err = journal.Append(held, 0, &event.Notice{Text: text})
		check(t, err)
	}
	if c.cuts.Load() != 2 {
		t.Errorf("the event was sent %d times", c.cuts.Load())
	}
	expectEvents(t, s, 3)
}
