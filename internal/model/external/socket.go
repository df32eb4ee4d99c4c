// Package external lets a person or an outside program take a model's place, one call at a
// time, over a private Unix socket.
package external

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/inquest-eval/inquest/internal/event"
)

// MaxArgumentBytes bounds the arguments of one call.
const MaxArgumentBytes = 8 << 20

// maxSocketPath is a little under what a socket address holds on any Unix.
const maxSocketPath = 100

// ErrNoSeat is wrapped by the error for a request that reached no run, and so can be sent again.
var ErrNoSeat = errors.New("no process takes the run's calls")

// A Request is one tool call, or else one declaration.
type Request struct {
	// Agent is the main one if it is empty.
	Agent     string `json:"agent,omitempty"`
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	// The parent of a Spawn and the giver of a Delegate default to Agent.
	Spawn    *event.AgentSpawned   `json:"spawn,omitempty"`
	Delegate *event.AgentDelegated `json:"delegate,omitempty"`
}

// An Answer is what came of one request.
type Answer struct {
	// Result is empty if the run ended before the call had one.
	Result  string   `json:"result"`
	Notices []string `json:"notices"`
	// Refusal says why a request left no trace in the run.
	Refusal string `json:"refusal,omitempty"`
	// Ended is set once the run has ended or been paused.
	Ended bool `json:"ended"`
}

// Send hands the request to a run whose seat is in dir, and waits for its answer.
func (r Request) Send(ctx context.Context, dir, runID string) (Answer, error) {
	var answer Answer
	conn, err := atSocket(dir, runID, func(address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", address)
	})
	if err != nil {
		return answer, fmt.Errorf("%w: %w", ErrNoSeat, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := json.NewEncoder(conn).Encode(r); err != nil {
		return answer, err
	}
	err = json.NewDecoder(conn).Decode(&answer)
	return answer, err
}

// atSocket gives use an address for a run's socket. A path that is too long for an address is
// reached through a descriptor of its folder.
func atSocket[T any](dir, runID string, use func(address string) (T, error)) (T, error) {
	if path := filepath.Join(dir, runID); len(path) <= maxSocketPath {
		return use(path)
	}
	folder, err := os.Open(dir)
	if err != nil {
		var none T
		return none, err
	}
	defer folder.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), runID))
}
