package docker

import (
	"archive/tar"
	"bufio"
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/moby/moby/client"
)

// A tree is a folder of the host, as it goes into an archive. Links stay links.
type tree struct {
	root string
	// prefix, if set, is the folder that the files get in the archive.
	prefix string
	owner  int
	// omits, if set, leaves out a path, but not what is below it.
	omits func(name string) (bool, error)
}

func (t tree) write(w *tar.Writer) error {
	// The slash follows a root that is itself a link.
	return filepath.Walk(t.root+"/", func(file string, info fs.FileInfo, walkErr error) error {
		name, err := filepath.Rel(t.root, file)
		if err != nil || name == "." && t.prefix == "" {
			return cmp.Or(walkErr, err)
		}
		if t.omits != nil {
			if omitted, err := t.omits(name); omitted || err != nil {
				return err
			}
		}
		if walkErr != nil || info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			return walkErr
		}
		return t.writeEntry(w, file, path.Join(t.prefix, name), info)
	})
}

func (t tree) writeEntry(w *tar.Writer, file, name string, info fs.FileInfo) error {
	header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime().Truncate(time.Second), Uid: t.owner, Gid: t.owner}
	switch info.Mode().Type() {
	case fs.ModeDir:
		header.Typeflag, header.Name = tar.TypeDir, name+"/"
		return w.WriteHeader(header)
	case fs.ModeSymlink:
		target, err := os.Readlink(file)
		header.Typeflag, header.Linkname = tar.TypeSymlink, target
		return cmp.Or(err, w.WriteHeader(header))
	}
	content, err := os.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	header.Size = info.Size()
	if err := w.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.Copy(w, content)
	return err
}

func writeFile(w *tar.Writer, name string, mode int64, data []byte) error {
	if err := w.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(data))}); err != nil {
		return err
	}
	_, err := w.Write(data)
	return err
}

// archive streams what write puts into it. Closing it ends the writing.
func archive(write func(*tar.Writer) error) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		buffered := bufio.NewWriterSize(writer, 256<<10)
		w := tar.NewWriter(buffered)
		err := write(w)
		if err == nil {
			err = cmp.Or(w.Close(), buffered.Flush())
		}
		writer.CloseWithError(err)
	}()
	return reader
}

func (d *daemon) copyInto(ctx context.Context, id, folder string, write func(*tar.Writer) error) error {
	content := archive(write)
	defer content.Close()
	_, err := d.CopyToContainer(ctx, id, client.CopyToContainerOptions{DestinationPath: folder, Content: content})
	return err
}

func (d *daemon) copyFileFrom(ctx context.Context, id, file string) ([]byte, error) {
	const maxBytes = 1 << 20
	copied, err := d.CopyFromContainer(ctx, id, client.CopyFromContainerOptions{SourcePath: file})
	if err != nil {
		return nil, err
	}
	defer copied.Content.Close()
	entries := tar.NewReader(copied.Content)
	if _, err := entries.Next(); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(entries, maxBytes))
}
