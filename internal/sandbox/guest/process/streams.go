package process

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

const (
	defaultMaxOutput = 1 << 20
	largestMaxOutput = 256 << 20
)

// streams are the pipes between the guest and one command.
type streams struct {
	// child holds the shell's descriptors 0 to 3, the last of which carries its script.
	child          [4]*os.File
	feeds          []*os.File
	stdout, stderr *capture
}

func openStreams(command sdk.Command) (*streams, error) {
	limit := min(command.MaxOutput, largestMaxOutput)
	if limit <= 0 {
		limit = defaultMaxOutput
	}
	var s streams
	var errs [4]error
	s.child[0], errs[0] = s.feed(command.Stdin)
	s.child[1], s.stdout, errs[1] = startCapture(limit)
	s.child[2] = s.child[1]
	if !command.MergeOutput {
		s.child[2], s.stderr, errs[2] = startCapture(limit)
	}
	s.child[3], errs[3] = s.feed([]byte(command.Script))
	if err := errors.Join(errs[:]...); err != nil {
		s.closeChildEnds()
		s.finish()
		return nil, err
	}
	return &s, nil
}

// feed returns a pipe that yields data. A command need not read it.
func (s *streams) feed(data []byte) (*os.File, error) {
	child, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.feeds = append(s.feeds, ours)
	go func() {
		_, _ = ours.Write(data)
		ours.Close()
	}()
	return child, nil
}

func (s *streams) childDescriptors() []uintptr {
	var descriptors []uintptr
	for _, file := range s.child {
		descriptors = append(descriptors, file.Fd())
	}
	return descriptors
}

func (s *streams) closeChildEnds() {
	for _, file := range s.child {
		file.Close()
	}
}

// finish returns what was written so far, without waiting for daemons to close their ends.
func (s *streams) finish() (stdout, stderr sdk.Output) {
	for _, feed := range s.feeds {
		feed.Close()
	}
	return s.stdout.finish(), s.stderr.finish()
}

// A capture reads one output stream.
type capture struct {
	pipe   *os.File
	output chan sdk.Output
}

func startCapture(limit int) (*os.File, *capture, error) {
	ours, child, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	c := &capture{pipe: ours, output: make(chan sdk.Output, 1)}
	go c.read(limit)
	return child, c, nil
}

func (c *capture) read(limit int) {
	defer c.pipe.Close()
	kept := excerpt{limit: limit}
	if _, err := io.Copy(&kept, c.pipe); errors.Is(err, os.ErrDeadlineExceeded) {
		_ = c.pipe.SetReadDeadline(time.Time{})
		c.readPending(&kept)
	}
	c.output <- kept.output()
	// A daemon would die of a closed pipe and hang on a full one.
	_, _ = io.Copy(io.Discard, c.pipe)
}

// readPending takes what the pipe holds now. Writers that remain can neither add to that nor,
// by reading it themselves, make this wait.
func (c *capture) readPending(kept *excerpt) {
	raw, err := c.pipe.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		if size, err := unix.IoctlGetInt(int(fd), unix.TIOCINQ); err == nil && size > 0 {
			pending := make([]byte, size)
			size, _ = unix.Read(int(fd), pending)
			_, _ = kept.Write(pending[:max(size, 0)])
		}
	})
}

func (c *capture) finish() sdk.Output {
	if c == nil {
		return sdk.Output{}
	}
	_ = c.pipe.SetReadDeadline(time.Unix(1, 0)) // Fails if the stream has already ended.
	return <-c.output
}
