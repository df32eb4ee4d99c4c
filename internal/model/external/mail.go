package external

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/inquest-eval/inquest/internal/store"
)

// Both sides look often just after they have acted, and then ever less often.
const (
	firstLook = 2 * time.Millisecond
	lastLook  = 150 * time.Millisecond
	// checkInterval is how often each side makes sure that the other is still there.
	checkInterval = time.Second
)

var errDriverGone = errors.New("the run's driver went away")

// Mail is the door of a run that a worker on any machine may play. It leads through the store.
type Mail struct {
	Store store.Store
	RunID string
}

// A mailAnswer is empty for a letter that was not delivered.
type mailAnswer struct {
	Answer *Answer `json:"answer,omitempty"`
}

func (m Mail) open(admit func(caller)) (shut func(), err error) {
	ctx, stop := context.WithCancel(context.Background())
	if err := m.Store.ClearLetters(ctx, m.RunID, []byte("{}")); err != nil {
		stop()
		return nil, err
	}
	answered := make(chan struct{}, 1)
	var working sync.WaitGroup
	deliver := func(letter store.Letter) {
		next := caller{respond: func(answer Answer) {
			m.answer(letter.ID, answer)
			select {
			case answered <- struct{}{}:
			default:
			}
		}, wanted: func() bool {
			_, err := m.Store.LetterAnswer(ctx, letter.ID)
			return !errors.Is(err, store.ErrNotFound)
		}}
		if err := json.Unmarshal(letter.Request, &next.Request); err != nil {
			next.respond(Answer{Refusal: "the request is damaged"})
			return
		}
		admit(next)
	}
	working.Go(func() {
		for wait := firstLook; ctx.Err() == nil; {
			// Taking is not broken off, or a letter could be taken and never answered.
			letters, _ := m.Store.TakeLetters(context.WithoutCancel(ctx), m.RunID) // A store that stays broken fails the next event.
			for _, letter := range letters {
				working.Go(func() { deliver(letter) })
			}
			select {
			case <-time.After(wait):
				wait = longer(wait)
			case <-answered:
				wait = firstLook
			case <-ctx.Done():
			}
		}
	})
	return func() { stop(); working.Wait() }, nil
}

func longer(wait time.Duration) time.Duration { return min(wait*5/4, lastLook) }

// answer ignores a failure: the result is in the log.
func (m Mail) answer(id string, answer Answer) {
	ctx, cancel := context.WithTimeout(context.Background(), clientTimeout)
	defer cancel()
	body, _ := json.Marshal(mailAnswer{&answer}) // Text always encodes.
	_ = m.Store.AnswerLetter(ctx, id, body)
}

// Send implements [Door].
func (m Mail) Send(ctx context.Context, request Request) (Answer, error) {
	id := rand.Text()
	body, _ := json.Marshal(request) // Text always encodes.
	if err := m.Store.PostLetter(ctx, m.RunID, id, body); err != nil {
		return Answer{}, err
	}
	defer func() { _ = m.Store.DropLetter(context.WithoutCancel(ctx), id) }() // The run's next driver drops one that is left.
	driven := true
	for wait, checks := firstLook, time.Tick(checkInterval); ; wait = longer(wait) {
		switch body, err := m.Store.LetterAnswer(ctx, id); {
		case errors.Is(err, store.ErrNotFound), err == nil && body == nil && !driven:
			return Answer{}, errDriverGone
		case err != nil:
			return Answer{}, err
		case body != nil:
			return decodeMail(body)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Answer{}, ctx.Err()
		case <-checks:
			var err error
			if driven, err = m.check(ctx, id); err != nil {
				return Answer{}, err
			}
		}
	}
}

// check gives [ErrNoSeat] for a letter that nobody has taken. A driver answers before it lets go.
func (m Mail) check(ctx context.Context, id string) (driven bool, err error) {
	if recalled, err := m.Store.RecallLetter(ctx, id); recalled || err != nil {
		return false, cmp.Or(err, ErrNoSeat)
	}
	claimed, err := m.Store.Claimed(ctx, []string{m.RunID})
	return len(claimed) > 0, err
}

func decodeMail(body []byte) (Answer, error) {
	var mail mailAnswer
	if err := json.Unmarshal(body, &mail); err != nil || mail.Answer == nil {
		return Answer{}, cmp.Or(err, ErrNoSeat)
	}
	return *mail.Answer, nil
}
