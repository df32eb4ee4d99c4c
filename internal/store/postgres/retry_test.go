package postgres

import (
	"errors"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// A connection that breaks while it is being read is reported as closed, and as not safe to retry.
func TestAConnectionThatClosedIsOutwaited(t *testing.T) {
	refused := &pgconn.PgError{Code: "23505"}
	answers := []error{fmt.Errorf("read: %w", pgconn.ErrConnClosed), refused}
	err := outwait(t.Context(), func() (answer error) {
		answer, answers = answers[0], answers[1:]
		return answer
	})
	if !errors.Is(err, refused) {
		t.Errorf("got %v", err)
	}
}
