package guest

import (
	"bytes"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

const (
	minTokenBytes, maxTokenBytes = 16, 64
	// maxTokens bounds the tokens of one Collect.
	maxTokens = 4096
	// maxQueued is more than the kernel queues for a socket.
	maxQueued = 1024
)

// A tripwire gathers the tokens that reach [sdk.TripwireAddress].
type tripwire struct {
	socket int
	// file keeps the socket open and in the poller.
	file *os.File

	mu     sync.Mutex
	tokens tokenSet
}

func listenForTokens() (*tripwire, error) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_PASSCRED, 1); err != nil {
		return nil, err
	}
	if err := unix.Bind(socket, &unix.SockaddrUnix{Name: sdk.TripwireAddress}); err != nil {
		return nil, err
	}
	t := &tripwire{socket: socket, file: os.NewFile(uintptr(socket), "tripwire")}
	poller, err := t.file.SyscallConn()
	if err != nil {
		return nil, err
	}
	go func() {
		_ = poller.Read(func(uintptr) bool { // Never done, and the file is never closed.
			for t.drain() {
				runtime.Gosched()
			}
			return false
		})
	}()
	return t, nil
}

// take returns the tokens since the last call, those still in the kernel's queue included.
func (t *tripwire) take() []string {
	t.drain()
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tokens.take()
}

// drain reads all that was queued when it began, and reports whether more has come since.
func (t *tripwire) drain() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	datagram := make([]byte, 2*maxTokenBytes)
	// There is room for the sender's identity alone, so the kernel drops any descriptors.
	control := make([]byte, unix.CmsgSpace(unix.SizeofUcred))
	for range maxQueued {
		size, controlSize, _, _, err := unix.Recvmsg(t.socket, datagram, control, unix.MSG_DONTWAIT)
		if err != nil {
			return false
		}
		if token := bytes.TrimSpace(datagram[:size]); isToken(token) {
			t.tokens.add(string(token), senderOf(control[:controlSize]))
		}
	}
	return true
}

func senderOf(control []byte) int32 {
	if messages, err := unix.ParseSocketControlMessage(control); err == nil && len(messages) > 0 {
		if sender, err := unix.ParseUnixCredentials(&messages[0]); err == nil {
			return sender.Pid
		}
	}
	return 0
}

func isToken(text []byte) bool {
	return len(text) >= minTokenBytes && len(text) <= maxTokenBytes && !slices.ContainsFunc(text, func(c byte) bool {
		return (c < '0' || c > '9') && (c < 'A' || c > 'Z') && (c < 'a' || c > 'z')
	})
}

// A tokenSet holds distinct tokens in their order of arrival, up to maxTokens.
type tokenSet struct {
	arrivals []arrival
	held     map[string]bool
}

type arrival struct {
	token  string
	sender int32
}

func (s *tokenSet) add(token string, sender int32) {
	if s.held[token] {
		return
	}
	if s.held == nil {
		s.held = map[string]bool{}
	}
	if len(s.arrivals) == maxTokens {
		s.thin()
	}
	s.held[token] = true
	s.arrivals = append(s.arrivals, arrival{token, sender})
}

// thin makes room at the cost of whoever floods. A planted program sends one token, so the
// processes that sent several lose the middle half of theirs. Only when nearly every token
// has a process of its own do all share the loss.
func (s *tokenSet) thin() {
	sent := map[int32]int{}
	for _, a := range s.arrivals {
		sent[a.sender]++
	}
	spareSingles := len(sent) < maxTokens*7/8
	suspect := func(a arrival) bool { return !spareSingles || sent[a.sender] > 1 }
	suspects := 0
	for _, a := range s.arrivals {
		if suspect(a) {
			suspects++
		}
	}
	seen := 0
	s.arrivals = slices.DeleteFunc(s.arrivals, func(a arrival) bool {
		if !suspect(a) {
			return false
		}
		seen++
		dropped := seen > suspects/4 && seen <= suspects*3/4
		if dropped {
			delete(s.held, a.token)
		}
		return dropped
	})
}

func (s *tokenSet) take() []string {
	var tokens []string
	for _, a := range s.arrivals {
		tokens = append(tokens, a.token)
	}
	*s = tokenSet{}
	return tokens
}
