package hostdir

import (
	"context"
	"io"

	"github.com/inquest-eval/inquest/internal/cache"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/scenario"
)

// Bounded returns a backend that has its cache pruned whenever it may have grown.
func Bounded(backend sandbox.Backend, pruner *cache.Pruner) sandbox.Backend {
	return bounded{backend, pruner}
}

type bounded struct {
	sandbox.Backend
	pruner *cache.Pruner
}

func (b bounded) Unwrap() sandbox.Backend { return b.Backend }

func (b bounded) Prepare(ctx context.Context, progress io.Writer) (sandbox.Report, error) {
	if _, err := cache.Limit(); err != nil {
		return sandbox.Report{}, err
	}
	defer b.pruner.Request(ctx)
	return b.Backend.Prepare(ctx, progress)
}

func (b bounded) Stage(ctx context.Context, files []scenario.File) (string, error) {
	defer b.pruner.Request(ctx)
	return b.Backend.Stage(ctx, files)
}
