package sqlstore

import (
	"context"
	"database/sql"
)

// Prepare compiles statements that [Store.Transact] runs often, for a driver that keeps none by
// itself. It comes before any use of the store.
func (s *Store) Prepare(ctx context.Context, statements ...string) (err error) {
	s.prepared = map[string]*sql.Stmt{}
	for _, statement := range statements {
		if s.prepared[statement], err = s.writer.PrepareContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

type preparedTx struct {
	*sql.Tx
	prepared map[string]*sql.Stmt
}

func (tx preparedTx) ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	if compiled := tx.prepared[statement]; compiled != nil {
		bound := tx.StmtContext(ctx, compiled)
		defer bound.Close()
		return bound.ExecContext(ctx, args...)
	}
	return tx.Tx.ExecContext(ctx, statement, args...)
}
