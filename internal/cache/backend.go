package cache

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/scenario"
)

// LimitVariable names the environment variable that replaces [DefaultLimit].
const LimitVariable = "INQUEST_CACHE_LIMIT"

// Limit returns the size that the environment sets for the cache.
func Limit() (int64, error) {
	text := strings.TrimSpace(os.Getenv(LimitVariable))
	if text == "" {
		return DefaultLimit, nil
	}
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes > math.MaxInt64 || strings.Contains(text, ",") { // It would read 1,5GB as 15.
		return 0, fmt.Errorf("$%s is %q, which is not a size such as 20GiB or 500MB", LimitVariable, text)
	}
	return int64(bytes), nil
}

// Bounded returns a backend that prunes the cache in dir to [Limit] whenever it may have grown.
func Bounded(backend sandbox.Backend, dir string) sandbox.Backend { return bounded{backend, dir} }

type bounded struct {
	sandbox.Backend
	dir string
}

func (b bounded) Unwrap() sandbox.Backend { return b.Backend }

func (b bounded) Prepare(ctx context.Context, progress io.Writer) (sandbox.Report, error) {
	if _, err := Limit(); err != nil {
		return sandbox.Report{}, err
	}
	defer b.prune(ctx)
	return b.Backend.Prepare(ctx, progress)
}

func (b bounded) Stage(ctx context.Context, files []scenario.File) (string, error) {
	defer b.prune(ctx)
	return b.Backend.Stage(ctx, files)
}

// prune never fails a run. "inquest cache prune" says what cannot be removed.
func (b bounded) prune(ctx context.Context) {
	if limit, err := Limit(); err == nil {
		_, _ = Prune(ctx, b.dir, limit)
	}
}
