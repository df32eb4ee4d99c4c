package server

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"mime"
	"os"
	"regexp"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

const (
	maxDownloadBytes = 2 << 30
	// remarksHeader says in English what a download leaves out.
	remarksHeader = "Inquest-Remarks"
)

// A file describes a download.
type file struct{ name, mediaType, remarks string }

var (
	unsafeInName   = regexp.MustCompile(`[^0-9A-Za-z._-]+`)
	unsafeInHeader = regexp.MustCompile(`[^!-~]+`)
)

// download is an operation that answers with a file.
func download(pattern, id, summary string) huma.Operation {
	op := operation(pattern, id, summary)
	op.Responses = map[string]*huma.Response{"200": {
		Description: "A file, as an attachment.",
		Headers:     map[string]*huma.Param{remarksHeader: {Description: "What was left out, if anything was.", Schema: &huma.Schema{Type: huma.TypeString}}},
		Content:     map[string]*huma.MediaType{"*/*": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}},
	}}
	return op
}

// A scratch is a file with no name, which holds one of the server's transfers. It lies in the
// cache, since the temporary folder may be memory.
type scratch struct {
	*os.File
	own, all turnstile
}

func (s *Server) newScratch(ctx context.Context) (*scratch, error) {
	held := &scratch{own: s.ownTransfers.of(callerOf(ctx).ID), all: s.transfers}
	if err := held.own.enter(ctx); err != nil {
		return nil, err
	}
	if err := held.all.enter(ctx); err != nil {
		held.own.leave()
		return nil, err
	}
	err := os.MkdirAll(s.config.Cache, 0o700)
	if err == nil {
		held.File, err = os.CreateTemp(s.config.Cache, ".transfer-")
	}
	if err != nil {
		held.discard()
		return nil, err
	}
	_ = os.Remove(held.Name()) // It has just been made.
	return held, nil
}

func (s *scratch) discard() {
	_ = s.Close() // Its content is of no further use.
	s.all.leave()
	s.own.leave()
}

// serveFile makes all of a file before it sends any, so that a failure is still an error and a
// slow client holds no other request back.
func (s *Server) serveFile(ctx context.Context, fill func(io.Writer) (file, error)) (response *huma.StreamResponse, err error) {
	held, err := s.newScratch(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		if response == nil {
			held.discard()
		}
	}()
	content := &boundedWriter{w: held}
	made, err := inTurn(ctx, s.chores, func() (file, error) {
		buffered := bufio.NewWriterSize(content, 64<<10)
		made, err := fill(buffered)
		return made, cmp.Or(err, buffered.Flush())
	})
	if err != nil {
		return nil, explainFault(err)
	}
	return &huma.StreamResponse{Body: func(hctx huma.Context) {
		defer held.discard()
		_, w := humago.Unwrap(hctx)
		name := unsafeInName.ReplaceAllString(made.name, "-")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		w.Header().Set("Content-Type", made.mediaType)
		w.Header().Set("Content-Length", strconv.FormatInt(content.size, 10))
		if made.remarks != "" {
			w.Header().Set(remarksHeader, fmt.Sprintf("%.2000s", unsafeInHeader.ReplaceAllString(made.remarks, " ")))
		}
		_, _ = io.Copy(w, io.NewSectionReader(held, 0, content.size)) // The client sees that it is short.
	}}, nil
}

type boundedWriter struct {
	w    io.Writer
	size int64
}

func (b *boundedWriter) Write(data []byte) (int, error) {
	if b.size += int64(len(data)); b.size > maxDownloadBytes {
		return 0, refuse(codeInvalid, "that is more than the %d GiB that one download holds; ask for fewer runs, or use inquest export", maxDownloadBytes>>30)
	}
	return b.w.Write(data)
}
