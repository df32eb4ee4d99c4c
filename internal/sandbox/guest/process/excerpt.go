package process

import sdk "github.com/inquest-eval/inquest/scenario/sandbox"

// An excerpt keeps the start and the end of what is written to it, limit bytes in all.
type excerpt struct {
	limit      int
	head, tail []byte
	written    int64
}

func (e *excerpt) Write(data []byte) (int, error) {
	e.written += int64(len(data))
	toHead := min(len(data), e.limit-e.tailLimit()-len(e.head))
	e.head = append(e.head, data[:toHead]...)
	e.tail = append(e.tail, data[toHead:]...)
	// Trimming only at twice the limit keeps the cost linear.
	if len(e.tail) > 2*e.tailLimit() {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-e.tailLimit():]...)
	}
	return len(data), nil
}

func (e *excerpt) tailLimit() int { return e.limit / 2 }

func (e *excerpt) output() sdk.Output {
	if e.written <= int64(e.limit) {
		return sdk.Output{Head: append(e.head, e.tail...)}
	}
	return sdk.Output{Head: e.head, Tail: e.tail[len(e.tail)-e.tailLimit():], Omitted: e.written - int64(e.limit)}
}
