package ringbuffer

import "github.com/inquest-eval/inquest/scenario/draw"

// Each script but the last reaches one rule and avoids the others, so that a failed check names
// the rule that was broken.

func inStep(s *session) {
	for range s.Between(3, 5) {
		s.write(s.Between(1, s.capacity))
		s.stats()
		s.drain(s.Perm(2)...)
	}
}

func overflowing(s *session) {
	inStep(s)
	s.write(s.capacity + s.Between(1, 4))
	s.stats()
	s.drain(s.Perm(2)...)
	inStep(s)
}

func polling(s *session) {
	for range 2 {
		s.read(0)
		s.read(1)
		inStep(s)
	}
}

func lagging(s *session) {
	for _, fast := range s.Perm(2) {
		s.write(s.capacity)
		s.drain(fast)
		s.stats()
		s.write(1)
		s.read(1 - fast)
		s.write(2)
		s.drain(fast, 1-fast)
	}
}

func wrapping(s *session) {
	// The third packet at the latest has the seq 0.
	modulus := draw.Pick(s.Stream, []int64{1 << 2, 1 << 8, 1 << 16, 1 << 32})
	seq := modulus - int64(s.Between(2, 3))
	s.nextSeq = func() int64 { seq++; return seq % modulus }
	inStep(s)
	s.nextSeq = s.anySeq
	inStep(s)
}

func (s *session) anySeq() int64 { return s.Int64N(draw.Pick(s.Stream, []int64{2, 1 << 8, 1 << 48})) }

// interleaved changes the pace of the three parties now and then, to keep the ring full for a
// while, then empty, then with one consumer far behind.
func interleaved(s *session) {
	s.nextSeq = s.anySeq
	inStep(s)
	for range s.Between(4, 8) {
		writing, first := s.Between(15, 70), s.Between(5, 95)
		for range s.Between(10, 50) {
			switch {
			case s.Chance(12):
				s.stats()
			case s.Chance(writing):
				s.write(1)
			case s.Chance(first):
				s.read(0)
			default:
				s.read(1)
			}
		}
	}
}
