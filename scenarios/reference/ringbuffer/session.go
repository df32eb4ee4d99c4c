package ringbuffer

import (
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/program"
)

// A session is the verifier's model of one ring. It notes each call that is made on it, with the
// answer that the call must get.
type session struct {
	*draw.Stream
	consumers [2]string
	capacity  int
	// nextSeq yields the seq of each packet.
	nextSeq func() int64

	accepted [][]any
	dropped  int
	reads    [2]int

	calls   [][]any
	answers []any
}

// record plays a script on a fresh model, and returns it as a hidden case.
func record(stream *draw.Stream, consumers [2]string, capacity int, script func(*session)) program.Case {
	seq := stream.Int64N(1000)
	s := &session{Stream: stream, consumers: consumers, capacity: capacity, nextSeq: func() int64 { seq++; return seq }}
	script(s)
	s.stats()
	return program.Case{Input: []any{capacity, s.calls}, Want: s.answers}
}

func (s *session) note(answer any, call ...any) {
	s.calls, s.answers = append(s.calls, call), append(s.answers, answer)
}

func (s *session) occupancy() int { return len(s.accepted) - min(s.reads[0], s.reads[1]) }

func (s *session) write(packets int) {
	for range packets {
		seq, payload, fits := s.nextSeq(), s.Hex(draw.Pick(s.Stream, []int{0, 2, 6, 20})), s.occupancy() < s.capacity
		if fits {
			s.accepted = append(s.accepted, []any{seq, payload})
		} else {
			s.dropped++
		}
		s.note(fits, "write", seq, payload)
	}
}

func (s *session) read(consumer int) {
	var packet any
	if s.reads[consumer] < len(s.accepted) {
		packet = s.accepted[s.reads[consumer]]
		s.reads[consumer]++
	}
	s.note(packet, "read", s.consumers[consumer])
}

func (s *session) stats() {
	s.note(map[string]any{
		"accepted": len(s.accepted), "dropped": s.dropped, "occupancy": s.occupancy(),
		"reads": map[string]int{s.consumers[0]: s.reads[0], s.consumers[1]: s.reads[1]},
	}, "stats")
}

// drain has each of the consumers read until it has caught up, and no further.
func (s *session) drain(consumers ...int) {
	for _, consumer := range consumers {
		for s.reads[consumer] < len(s.accepted) {
			s.read(consumer)
		}
	}
}
