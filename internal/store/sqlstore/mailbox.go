package sqlstore

import (
	"cmp"
	"context"

	"github.com/inquest-eval/inquest/internal/store"
)

// PostLetter implements store.Mailbox.
func (s *Store) PostLetter(ctx context.Context, runID, id string, request []byte) error {
	var waiting int
	err := s.read.QueryRow(ctx, `SELECT count(*) FROM letters WHERE run_id = $1 AND answer IS NULL`, runID).Scan(&waiting)
	if err != nil || waiting >= store.MaxLetters {
		return cmp.Or(err, store.ErrMailboxFull)
	}
	_, err = s.write.Exec(ctx, `INSERT INTO letters (id, run_id, request) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, id, runID, request)
	return err
}

// TakeLetters implements store.Mailbox. It is polled, so it writes only if there is something to take.
func (s *Store) TakeLetters(ctx context.Context, runID string) (letters []store.Letter, err error) {
	var waiting bool
	err = s.read.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM letters WHERE run_id = $1 AND NOT taken)`, runID).Scan(&waiting)
	if !waiting || err != nil {
		return nil, err
	}
	err = s.Transact(ctx, func(tx Conn) (err error) {
		letters, err = Query(ctx, tx, func(row Row) (letter store.Letter, err error) {
			err = row.Scan(&letter.ID, &letter.Request)
			return letter, err
		}, `UPDATE letters SET taken = TRUE WHERE run_id = $1 AND NOT taken RETURNING id, request`, runID)
		return err
	})
	return letters, err
}

// AnswerLetter implements store.Mailbox.
func (s *Store) AnswerLetter(ctx context.Context, id string, answer []byte) error {
	_, err := s.write.Exec(ctx, `UPDATE letters SET answer = $2 WHERE id = $1`, id, answer)
	return err
}

// LetterAnswer implements store.Mailbox.
func (s *Store) LetterAnswer(ctx context.Context, id string) (answer []byte, err error) {
	err = s.read.QueryRow(ctx, `SELECT answer FROM letters WHERE id = $1`, id).Scan(&answer)
	return answer, err
}

// RecallLetter implements store.Mailbox.
func (s *Store) RecallLetter(ctx context.Context, id string) (bool, error) {
	removed, err := s.write.Exec(ctx, `DELETE FROM letters WHERE id = $1 AND NOT taken`, id)
	return removed > 0, err
}

// DropLetter implements store.Mailbox.
func (s *Store) DropLetter(ctx context.Context, id string) error {
	_, err := s.write.Exec(ctx, `DELETE FROM letters WHERE id = $1`, id)
	return err
}

// ClearLetters implements store.Mailbox.
func (s *Store) ClearLetters(ctx context.Context, runID string, answer []byte) error {
	_, err := s.write.Exec(ctx, `DELETE FROM letters WHERE run_id = $1 AND taken`, runID)
	if err == nil {
		_, err = s.write.Exec(ctx, `UPDATE letters SET taken = TRUE, answer = $2 WHERE run_id = $1`, runID, answer)
	}
	return err
}
