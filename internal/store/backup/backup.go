// Package backup copies a whole installation: to a file, from one, or into another database.
// docs/storage.md describes the file.
package backup

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/inquest-eval/inquest/internal/store/sqlstore"
)

// format is the version of the file's layout.
const format = 1

// The entries of the file's tar stream, in order.
const (
	manifestName = "manifest.json"
	tableFolder  = "tables/"
	blobFolder   = "blobs/"
	secretFolder = "secrets/"
	contentsName = "contents.json"
)

// A Store is either database.
type Store interface {
	Schema(ctx context.Context) (int64, error)
	Dump(ctx context.Context, sink sqlstore.Sink) error
	Load(ctx context.Context, fill func(sqlstore.Sink) error, beforeCommit func() error) error
}

// An Installation is a store with the secrets that are kept beside it.
type Installation struct {
	Store Store
	// Secrets are the paths of private files, which need not exist. A backup knows each by its base name.
	Secrets []string
}

type manifest struct {
	Format    int       `json:"inquest_backup"`
	Schema    int64     `json:"schema"`
	CreatedAt time.Time `json:"created_at"`
}

// Contents says what a backup holds.
type Contents struct {
	// Rows counts each table's.
	Rows    map[string]int `json:"rows"`
	Blobs   int            `json:"blobs"`
	Secrets []string       `json:"secrets"`
}

func newContents() Contents { return Contents{Rows: map[string]int{}, Secrets: []string{}} }

// Copy fills an empty store with all that another holds, or leaves it empty.
func Copy(ctx context.Context, from, to Store) (Contents, error) {
	reader, writer := io.Pipe()
	written := make(chan error)
	go func() {
		_, err := Write(ctx, writer, Installation{Store: from})
		_ = writer.CloseWithError(err)
		written <- err
	}()
	contents, err := Restore(ctx, reader, Installation{Store: to})
	_ = reader.Close()
	if cause := <-written; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return contents, cause
	}
	return contents, err
}
