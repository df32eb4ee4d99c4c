package external

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/inquest-eval/inquest/internal/model"
)

// clientTimeout keeps a client that neither writes nor reads from holding anything up.
const clientTimeout = 30 * time.Second

// A Seat takes the calls of one run. It implements [model.Model].
type Seat struct {
	dir, runID string
	// listener is nil until the first turn, by when the run is this process's.
	listener *net.UnixListener
	callers  chan caller
	closed   chan struct{}

	conversation *model.Conversation
	// waiting is the client whose call is being carried out.
	waiting net.Conn
	// declaring is the client whose declaration is being logged.
	declaring net.Conn
	// undelivered are notices that came when no client was waiting.
	undelivered []string
}

type caller struct {
	Request
	conn net.Conn
}

// NewSeat returns a run's seat, whose socket will be in a folder that only this user can enter.
func NewSeat(dir, runID string) *Seat {
	return &Seat{dir: dir, runID: runID, callers: make(chan caller), closed: make(chan struct{})}
}

func (s *Seat) listen() error {
	if err := errors.Join(os.MkdirAll(s.dir, 0o700), os.Chmod(s.dir, 0o700)); err != nil {
		return fmt.Errorf("make the folder for the run's socket: %w", err)
	}
	_ = os.Remove(filepath.Join(s.dir, s.runID)) // A driver that was killed leaves its socket.
	listener, err := atSocket(s.dir, s.runID, func(address string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: address})
	})
	if err != nil {
		return fmt.Errorf("open the run's socket in %s: %w", s.dir, err)
	}
	listener.SetUnlinkOnClose(false) // Its address may name a descriptor that is closed by then.
	s.listener = listener
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.admit(conn)
		}
	}()
	return nil
}

// admit reads a client's call and queues it for a turn.
func (s *Seat) admit(conn net.Conn) {
	const worstEscaping = len(`\u0000`)
	next := caller{conn: conn}
	_ = conn.SetReadDeadline(time.Now().Add(clientTimeout))
	if json.NewDecoder(io.LimitReader(conn, int64(MaxArgumentBytes*worstEscaping))).Decode(&next.Request) != nil {
		_ = conn.Close()
		return
	}
	select {
	case s.callers <- next:
	case <-s.closed:
		respond(conn, Answer{Ended: true})
	}
}

// Request implements [model.Model]. Being asked for a turn means that the last one is over.
func (s *Seat) Request(conversation *model.Conversation) (model.Request, error) {
	if s.listener == nil {
		if err := s.listen(); err != nil {
			return model.Request{}, err
		}
	}
	s.conversation = conversation
	s.answer(false)
	return model.Request{Send: s.await}, nil
}

// await is called again once a declaration has been logged.
func (s *Seat) await(ctx context.Context) (model.Reply, error) {
	if s.declaring != nil {
		respond(s.declaring, Answer{})
		s.declaring = nil
	}
	for {
		select {
		case <-ctx.Done():
			return model.Reply{}, ctx.Err()
		case next := <-s.callers:
			switch reply, refusal := next.turn(s.conversation); {
			case refusal != nil:
				respond(next.conn, Answer{Refusal: refusal.Error()})
			case reply.Declares != nil:
				s.declaring = next.conn
				return reply, nil
			case reply.Calls != nil:
				s.waiting = next.conn
				return reply, nil
			default:
				respond(next.conn, Answer{})
			}
		}
	}
}

// Close implements [model.Model]. It answers the call that ended the run.
func (s *Seat) Close() {
	if s.listener == nil {
		return
	}
	_ = s.listener.Close()
	_ = os.Remove(filepath.Join(s.dir, s.runID))
	close(s.closed)
	s.answer(true)
	if s.declaring != nil {
		respond(s.declaring, Answer{Ended: true})
	}
}

func (s *Seat) answer(ended bool) {
	answer := Answer{Ended: ended, Notices: s.undelivered}
	for _, message := range s.conversation.Unread() {
		if message.Role == model.Result {
			answer.Result = message.Text
		} else if !slices.Contains(answer.Notices, message.Text) {
			answer.Notices = append(answer.Notices, message.Text)
		}
	}
	if s.waiting == nil {
		s.undelivered = answer.Notices
		return
	}
	respond(s.waiting, answer)
	s.waiting, s.undelivered = nil, nil
}

// respond ignores a client that has gone: its result is in the log.
func respond(conn net.Conn, answer Answer) {
	_ = conn.SetWriteDeadline(time.Now().Add(clientTimeout))
	_ = json.NewEncoder(conn).Encode(answer)
	_ = conn.Close()
}
