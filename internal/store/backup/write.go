package backup

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlstore"
)

// Write writes a backup. The installation can be in use meanwhile.
func Write(ctx context.Context, w io.Writer, from Installation) (Contents, error) {
	compressed, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return Contents{}, err
	}
	p := &packer{tar: tar.NewWriter(compressed), now: time.Now().UTC().Truncate(time.Second), contents: newContents()}
	if err := p.pack(ctx, from); err != nil {
		return Contents{}, err
	}
	return p.contents, errors.Join(p.tar.Close(), compressed.Close())
}

// A packer is the sink that writes a backup.
type packer struct {
	tar      *tar.Writer
	now      time.Time
	chunks   int
	contents Contents
}

func (p *packer) pack(ctx context.Context, from Installation) error {
	schema, err := from.Store.Schema(ctx)
	if err != nil {
		return err
	}
	if err := p.add(manifestName, line(manifest{Format: format, Schema: schema, CreatedAt: p.now})); err != nil {
		return err
	}
	if err := from.Store.Dump(ctx, p); err != nil {
		return err
	}
	// A secret's file is made before any row that needs it, so it is read after them.
	for _, path := range from.Secrets {
		secret, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		p.contents.Secrets = append(p.contents.Secrets, filepath.Base(path))
		if err := p.add(secretFolder+filepath.Base(path), secret); err != nil {
			return err
		}
	}
	return p.add(contentsName, line(p.contents))
}

func (p *packer) AddChunk(_ context.Context, chunk sqlstore.Chunk) error {
	p.chunks++
	p.contents.Rows[chunk.Table] += bytes.Count(chunk.Rows, []byte("\n"))
	return p.add(fmt.Sprintf("%s%s/%06d.jsonl", tableFolder, chunk.Table, p.chunks), append(line(chunk.Columns), chunk.Rows...))
}

func (p *packer) AddBlob(_ context.Context, blob store.PackedBlob) error {
	p.contents.Blobs++
	return p.add(blobFolder+strings.TrimPrefix(string(blob.Digest), "sha256:")+".zst", blob.Zstd)
}

func (p *packer) add(name string, data []byte) error {
	if len(data) > maxEntryBytes {
		return fmt.Errorf("%s is too large to be restored", name)
	}
	if err := p.tar.WriteHeader(&tar.Header{Name: name, Size: int64(len(data)), Mode: 0o600, ModTime: p.now}); err != nil {
		return err
	}
	_, err := p.tar.Write(data)
	return err
}

func line(value any) []byte {
	data, _ := json.Marshal(value) // Names, counts and today's date always encode.
	return append(data, '\n')
}
