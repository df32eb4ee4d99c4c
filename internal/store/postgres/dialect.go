package postgres

import (
	"bytes"
	"context"
	"fmt"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlstore"
)

func (s *Store) dialect() sqlstore.Dialect {
	return sqlstore.Dialect{
		Engine: "postgresql",
		Size:   `SELECT pg_database_size(current_database())`,
		Begin:  lockChange,
		Purge:  s.vacuumVault,
		Retry:  outwait,

		Columns: `SELECT table_name::text, column_name::text, data_type::text FROM information_schema.columns
			JOIN information_schema.tables USING (table_schema, table_name)
			WHERE table_schema = current_schema() AND table_type = 'BASE TABLE'`,
		References: `SELECT child.relname::text, parent.relname::text FROM pg_constraint
			JOIN pg_class child ON child.oid = conrelid JOIN pg_class parent ON parent.oid = confrelid
			WHERE connamespace = current_schema()::regnamespace`,
		BeforeCopy: `SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0`,
		// Rows that come with their numbers move no counter.
		AfterLoad: `DO $$ DECLARE c record; BEGIN
			FOR c IN SELECT table_name AS t, column_name AS n FROM information_schema.columns
				WHERE table_schema = current_schema() AND is_identity = 'YES' LOOP
				EXECUTE format('SELECT setval(pg_get_serial_sequence(%L, %L), max(%I)) FROM %I', quote_ident(c.t), c.n, c.n, c.t);
			END LOOP; END $$`,
		EachBlob: func(ctx context.Context, visit func(store.PackedBlob) error) error { return s.blobs.Each(ctx, visit) },
		PutBlobs: s.putAndReadBack,
	}
}

// vacuumVault frees the dead rows' space for reuse. It overwrites nothing, so its failure loses nothing.
func (s *Store) vacuumVault(ctx context.Context) error {
	_, _ = s.db.ExecContext(ctx, `VACUUM (SKIP_LOCKED) credentials, profiles`)
	return nil
}

func (s *Store) putAndReadBack(ctx context.Context, _ sqlstore.Conn, blobs []store.PackedBlob) error {
	if err := s.blobs.Put(ctx, blobs); err != nil {
		return err
	}
	digests := make([]event.Digest, len(blobs))
	for i, blob := range blobs {
		digests[i] = blob.Digest
	}
	stored, err := s.blobs.GetAll(ctx, digests)
	if err != nil {
		return err
	}
	for i, blob := range blobs {
		if !bytes.Equal(stored[i].Zstd, blob.Zstd) {
			return fmt.Errorf("blob %s in %s: %w", blob.Digest, s.blobs, store.ErrCorrupt)
		}
	}
	return nil
}
