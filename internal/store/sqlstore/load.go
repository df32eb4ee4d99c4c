package sqlstore

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/store"
)

// ErrNotEmpty is wrapped by the error for loading a copy into a store that is in use.
var ErrNotEmpty = errors.New("the installation is not empty")

const (
	// valuesPerInsert saves round trips, and is short of where SQLite's driver binds slowly.
	valuesPerInsert = 200
	blobsPerPut     = 64
)

// A loader is the sink that fills a store.
type loader struct {
	tx       Conn
	putBlobs func(context.Context, Conn, []store.PackedBlob) error
	tables   map[string]*loaded

	blobs     []store.PackedBlob
	blobBytes int
}

// A loaded is a table with what has been sent to it.
type loaded struct {
	table
	given []string
	tally
}

// Load fills an empty store with what fill hands to the sink, and reads every row back. It keeps
// all of it, or nothing but perhaps blobs. The last step before the commit is beforeCommit.
func (s *Store) Load(ctx context.Context, fill func(Sink) error, beforeCommit func() error) error {
	return s.Transact(ctx, func(tx Conn) error {
		l, err := s.newLoader(ctx, tx)
		if err != nil {
			return err
		}
		if err := fill(l); err != nil {
			return err
		}
		if err := l.flush(ctx); err != nil {
			return err
		}
		if err := l.check(ctx); err != nil {
			return err
		}
		if err := perform(ctx, tx, s.dialect.AfterLoad); err != nil {
			return err
		}
		return beforeCommit()
	})
}

func (s *Store) newLoader(ctx context.Context, tx Conn) (*loader, error) {
	if err := errors.Join(perform(ctx, tx, s.dialect.BeforeCopy), perform(ctx, tx, s.dialect.Begin)); err != nil {
		return nil, err
	}
	tables, err := s.tables(ctx, tx)
	if err != nil {
		return nil, err
	}
	l := &loader{tx: tx, putBlobs: s.dialect.PutBlobs, tables: map[string]*loaded{}}
	var used []string
	for _, t := range tables {
		var hasRows bool
		if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM `+quoted(t.name)+`)`).Scan(&hasRows); err != nil {
			return nil, err
		}
		if l.tables[t.name] = (&loaded{table: t}); hasRows {
			used = append(used, t.name)
		}
	}
	if len(used) > 0 {
		return nil, fmt.Errorf("%w: it has rows in %s", ErrNotEmpty, strings.Join(used, ", "))
	}
	return l, nil
}

func (l *loader) AddChunk(ctx context.Context, chunk Chunk) error {
	t := l.tables[chunk.Table]
	if t == nil {
		return fmt.Errorf("this installation has no table %.80q", chunk.Table)
	}
	if err := t.insert(ctx, l.tx, chunk); err != nil {
		return fmt.Errorf("table %s: %w", t.name, err)
	}
	return nil
}

func (t *loaded) insert(ctx context.Context, tx Conn, chunk Chunk) error {
	for _, column := range chunk.Columns {
		if t.types[column] == "" {
			return fmt.Errorf("this installation has no column %.80q", column)
		}
	}
	if len(chunk.Columns) == 0 {
		return errors.New("no column is named")
	}
	t.given = slices.Clone(chunk.Columns)
	for lines := range slices.Chunk(slices.Collect(bytes.Lines(chunk.Rows)), max(valuesPerInsert/len(t.given), 1)) {
		var args Args
		rows := make([]string, len(lines))
		for i, line := range lines {
			values, err := t.decode(line)
			if err != nil {
				return fmt.Errorf("row %d: %w", t.rows+1, err)
			}
			rows[i] = `(` + args.Add(values...) + `)`
			t.add(line)
		}
		if _, err := tx.Exec(ctx, `INSERT INTO `+quoted(t.name)+` (`+quoted(t.given...)+`) VALUES `+strings.Join(rows, ", "), args...); err != nil {
			return err
		}
	}
	return nil
}

// decode undoes [portable].
func (t *loaded) decode(line []byte) ([]any, error) {
	var fields []json.RawMessage
	if err := json.Unmarshal(line, &fields); err != nil {
		return nil, err
	}
	if len(fields) != len(t.given) {
		return nil, fmt.Errorf("it has %d values for %d columns", len(fields), len(t.given))
	}
	values := make([]any, len(fields))
	for i, field := range fields {
		if string(field) == "null" {
			continue
		}
		var err error
		switch kind := t.types[t.given[i]]; kind {
		case "text":
			values[i], err = decodeAs(field, unescape)
		case "blob", "bytea":
			values[i], err = decodeAs(field, slices.Clip[[]byte])
		case "integer", "bigint":
			values[i], err = decodeAs(field, func(n int64) int64 { return n })
		case "boolean":
			values[i], err = decodeAs(field, func(n int64) bool { return n != 0 })
		default:
			err = fmt.Errorf("its type %s is not one that both databases have", kind)
		}
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", t.given[i], err)
		}
	}
	return values, nil
}

func decodeAs[T, V any](field json.RawMessage, convert func(T) V) (any, error) {
	var value T
	err := json.Unmarshal(field, &value)
	return convert(value), err
}

func (l *loader) AddBlob(ctx context.Context, blob store.PackedBlob) error {
	blob.Zstd = bytes.Clone(blob.Zstd)
	l.blobs, l.blobBytes = append(l.blobs, blob), l.blobBytes+len(blob.Zstd)
	if len(l.blobs) < blobsPerPut && l.blobBytes < chunkBytes {
		return nil
	}
	return l.flush(ctx)
}

func (l *loader) flush(ctx context.Context) error {
	blobs := l.blobs
	l.blobs, l.blobBytes = nil, 0
	return l.putBlobs(ctx, l.tx, blobs)
}

func (l *loader) check(ctx context.Context) error {
	for _, t := range l.tables {
		if t.given == nil {
			continue
		}
		var stored tally
		if err := eachLine(ctx, l.tx, t.name, t.given, func(line []byte) error { stored.add(line); return nil }); err != nil {
			return err
		}
		if stored != t.tally {
			return fmt.Errorf("table %s was given %d rows, and the %d that it now holds are not the same", t.name, t.rows, stored.rows)
		}
	}
	return nil
}
