package backup

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/secretfile"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlstore"
)

const (
	maxEntryBytes  = 2 * store.MaxBlobBytes
	maxWindowBytes = 128 << 20
)

var (
	tableEntry = regexp.MustCompile(`^` + tableFolder + `(\w+)/\d+\.jsonl$`)
	blobEntry  = regexp.MustCompile(`^` + blobFolder + `([0-9a-f]{64})\.zst$`)
)

// Restore fills an empty installation from a backup, or leaves it empty. No name in the backup
// becomes a path: a secret goes only where the installation says.
func Restore(ctx context.Context, r io.Reader, into Installation) (Contents, error) {
	stream, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
	if err != nil {
		return Contents{}, err
	}
	defer stream.Close()
	u := &unpacker{stream: stream, tar: tar.NewReader(stream), into: into, contents: newContents(), secrets: map[string][]byte{}}
	if err := u.checkManifest(ctx); err != nil {
		return Contents{}, err
	}
	if err := into.Store.Load(ctx, func(sink sqlstore.Sink) error { return u.unpack(ctx, sink) }, u.writeSecrets); err != nil {
		return Contents{}, err
	}
	return u.contents, nil
}

type unpacker struct {
	stream   io.Reader
	tar      *tar.Reader
	into     Installation
	contents Contents
	// secrets are by path.
	secrets map[string][]byte
}

func damaged(cause error) error {
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		return errors.New("the backup is truncated")
	}
	return fmt.Errorf("the backup is damaged: %w", cause)
}

func (u *unpacker) next() (name string, data []byte, err error) {
	header, err := u.tar.Next()
	if err != nil {
		return "", nil, err
	}
	if header.Typeflag != tar.TypeReg || header.Size > maxEntryBytes {
		return "", nil, fmt.Errorf("%.80q is not a plain file of at most %d MiB", header.Name, maxEntryBytes>>20)
	}
	data, err = io.ReadAll(u.tar)
	return header.Name, data, err
}

func (u *unpacker) checkManifest(ctx context.Context) error {
	var m manifest
	name, data, err := u.next()
	switch {
	case err != nil && !errors.Is(err, zstd.ErrMagicMismatch) && !errors.Is(err, tar.ErrHeader):
		return damaged(err)
	case name != manifestName || json.Unmarshal(data, &m) != nil || m.Format < 1:
		return errors.New("it is not a file that inquest backup wrote")
	}
	schema, err := u.into.Store.Schema(ctx)
	if err == nil && (m.Format > format || m.Schema > schema) {
		return fmt.Errorf("the backup has format %d and schema %d, and this inquest knows only %d and %d: upgrade inquest", m.Format, m.Schema, format, schema)
	}
	return err
}

func (u *unpacker) unpack(ctx context.Context, sink sqlstore.Sink) error {
	for {
		name, data, err := u.next()
		if err != nil {
			return damaged(err)
		}
		if name == contentsName {
			return u.checkEnd(data)
		}
		if err := u.take(ctx, sink, name, data); err != nil {
			return err
		}
	}
}

func (u *unpacker) take(ctx context.Context, sink sqlstore.Sink, name string, data []byte) error {
	if match := blobEntry.FindStringSubmatch(name); match != nil {
		u.contents.Blobs++
		return sink.AddBlob(ctx, store.PackedBlob{Digest: event.Digest("sha256:" + match[1]), Zstd: data})
	}
	if match := tableEntry.FindStringSubmatch(name); match != nil {
		columns, rows, _ := bytes.Cut(data, []byte("\n"))
		chunk := sqlstore.Chunk{Table: match[1], Rows: rows}
		if err := json.Unmarshal(columns, &chunk.Columns); err != nil {
			return damaged(fmt.Errorf("%s: %w", name, err))
		}
		u.contents.Rows[chunk.Table] += bytes.Count(rows, []byte("\n"))
		return sink.AddChunk(ctx, chunk)
	}
	at := slices.IndexFunc(u.into.Secrets, func(path string) bool { return name == secretFolder+filepath.Base(path) })
	if at < 0 {
		return fmt.Errorf("the backup holds %.80q, which is no part of an installation", name)
	}
	path := u.into.Secrets[at]
	u.secrets[path], u.contents.Secrets = data, append(u.contents.Secrets, filepath.Base(path))
	return checkSame(path, data)
}

// checkEnd reads up to the checksum that closes the stream.
func (u *unpacker) checkEnd(listed []byte) error {
	const padding = 64 << 10
	switch _, err := io.CopyN(io.Discard, u.stream, padding); {
	case err == nil:
		return damaged(errors.New("it goes on past its end"))
	case !errors.Is(err, io.EOF):
		return damaged(err)
	case !bytes.Equal(listed, line(u.contents)):
		return damaged(fmt.Errorf("it does not hold what its %s lists", contentsName))
	}
	return nil
}

// checkSame refuses to replace a secret, since something may depend on it.
func checkSame(path string, secret []byte) error {
	present, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) || err == nil && bytes.Equal(present, secret) {
		return nil
	} else if err != nil {
		return err
	}
	return fmt.Errorf("%s is not the one in the backup; move it away first", path)
}

func (u *unpacker) writeSecrets() error {
	for path, secret := range u.secrets {
		_, err := secretfile.CreateWith(path, func(w io.Writer) error {
			_, err := w.Write(secret)
			return err
		})
		if err := errors.Join(err, checkSame(path, secret)); err != nil {
			return err
		}
	}
	return nil
}
