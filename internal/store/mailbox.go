package store

import (
	"context"
	"fmt"
)

// MaxLetters bounds a run's unanswered letters, give or take those that are posted at once.
const MaxLetters = 32

// ErrMailboxFull is the error for one more.
var ErrMailboxFull = fmt.Errorf("%d calls are waiting already; send it again once they have been answered", MaxLetters)

// A Mailbox carries an outside agent's requests to whichever process drives its run, and the
// answers back. Nothing in it is part of a run's record.
type Mailbox interface {
	// PostLetter leaves a request under an id of the sender's choice.
	PostLetter(ctx context.Context, runID, id string, request []byte) error
	// TakeLetters returns the run's letters that nobody has taken. Each is taken once.
	TakeLetters(ctx context.Context, runID string) ([]Letter, error)
	// AnswerLetter does nothing if the letter is gone.
	AnswerLetter(ctx context.Context, id string, answer []byte) error
	// LetterAnswer returns nil until there is an answer, and [ErrNotFound] for a letter that is gone.
	LetterAnswer(ctx context.Context, id string) ([]byte, error)
	// RecallLetter removes a letter unless it has been taken, and reports whether it did.
	RecallLetter(ctx context.Context, id string) (bool, error)
	DropLetter(ctx context.Context, id string) error
	// ClearLetters is for a run's new driver. It removes what an earlier one took, and gives the
	// other letters this answer, since their senders may be long gone.
	ClearLetters(ctx context.Context, runID string, answer []byte) error
}

// A Letter is one request.
type Letter struct {
	ID      string
	Request []byte
}
