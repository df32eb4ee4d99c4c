package sqlstore

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/inquest-eval/inquest/internal/store"
)

// chunkBytes is the size past which a chunk takes no further row.
const chunkBytes = 4 << 20

// A Chunk is some rows of a table, in a form that either database takes.
type Chunk struct {
	Table   string
	Columns []string
	// Rows has a line for each, with a JSON array. Booleans are 0 or 1, and bytes are in base64.
	Rows []byte
}

// A Sink takes in a copy of a store. It keeps nothing that it is handed.
type Sink interface {
	AddChunk(ctx context.Context, chunk Chunk) error
	AddBlob(ctx context.Context, blob store.PackedBlob) error
}

// Dump hands a sink every table as it stood at one moment, and then the blobs. Those are never
// removed and precede their events, so none is missing. Other processes can go on writing.
func (s *Store) Dump(ctx context.Context, sink Sink) error {
	if err := s.dumpTables(ctx, sink); err != nil {
		return err
	}
	return s.dialect.EachBlob(ctx, func(blob store.PackedBlob) error { return sink.AddBlob(ctx, blob) })
}

func (s *Store) dumpTables(ctx context.Context, sink Sink) error {
	snapshot, err := s.reader.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return err
	}
	defer func() { _ = snapshot.Rollback() }() // It wrote nothing.
	tx := On(snapshot)
	if err := perform(ctx, tx, s.dialect.BeforeCopy); err != nil {
		return err
	}
	tables, err := s.tables(ctx, tx)
	if err != nil {
		return err
	}
	for _, t := range tables {
		chunk := Chunk{Table: t.name, Columns: t.columns()}
		err := eachLine(ctx, tx, chunk.Table, chunk.Columns, func(line []byte) (err error) {
			if len(chunk.Rows) >= chunkBytes {
				err, chunk.Rows = sink.AddChunk(ctx, chunk), chunk.Rows[:0]
			}
			chunk.Rows = append(chunk.Rows, line...)
			return err
		})
		if err == nil {
			err = sink.AddChunk(ctx, chunk)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// perform runs a statement that a dialect may do without.
func perform(ctx context.Context, tx Conn, statement string) (err error) {
	if statement != "" {
		_, err = tx.Exec(ctx, statement)
	}
	return err
}

// eachLine visits a table's rows as [Chunk.Rows] has them.
func eachLine(ctx context.Context, tx Conn, table string, columns []string, visit func(line []byte) error) error {
	values, into := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		into[i] = &values[i]
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	return tx.each(ctx, func(row Row) error {
		if err := row.Scan(into...); err != nil {
			return err
		}
		for i, value := range values {
			values[i] = portable(value)
		}
		line.Reset()
		if err := encoder.Encode(values); err != nil {
			return fmt.Errorf("table %s: %w", table, err)
		}
		return visit(line.Bytes())
	}, `SELECT `+quoted(columns...)+` FROM `+quoted(table))
}

func portable(value any) any {
	switch v := value.(type) {
	case bool:
		if v {
			return 1
		}
		return 0
	case []byte:
		return append([]byte{}, v...) // An empty one is not NULL.
	case string:
		return escape(unescape(v)) // SQLite may hold bytes that were never escaped.
	}
	return value
}

// A tally sums up rows, whatever their order.
type tally struct {
	rows int
	sum  uint64
}

func (t *tally) add(line []byte) {
	digest := sha256.Sum256(line)
	t.rows++
	t.sum += binary.BigEndian.Uint64(digest[:])
}
