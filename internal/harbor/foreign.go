package harbor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/inquest-eval/inquest/internal/harbor/taskdir"
	"github.com/inquest-eval/inquest/internal/sandbox"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

func (p *play) startForeign(ctx context.Context, backend sandbox.Backend, environment *taskdir.Environment, phase taskdir.Phase, limits sandbox.Limits) (*box, []sdk.Change, error) {
	engine, ok := sandbox.AsForeign(backend)
	if !ok {
		return nil, nil, errors.New("a task's own image needs the Docker backend")
	}
	report, err := p.images.foreign(ctx, engine, p, environment)
	if err != nil {
		return nil, nil, err
	}
	if limits, err = limits.Or(sandbox.DefaultForeignLimits); err != nil {
		return nil, nil, err
	}
	started, err := engine.StartForeign(ctx, sandbox.ForeignSpec{
		Image: report.ImageDigest, User: phase.User, Workdir: environment.Workdir, Env: p.resolve(environment.Env),
		Limits: limits, Network: p.hasNetwork(phase),
	})
	if err != nil {
		return nil, nil, err
	}
	root, ok := started.As("0").(sandbox.System)
	if !ok {
		return nil, nil, errors.Join(errors.New("the backend cannot act as root in the task's image"), started.Close())
	}
	b := &box{
		Sandbox: started, system: root, as: func(user string) sdk.Sandbox { return started.As(user) },
		account: sandbox.Account{Report: report, Limits: limits, Workdir: started.Workdir(), Departures: started.Departures()},
	}
	if entrypoint := started.Entrypoint(); len(entrypoint) > 0 { // Harbor gives it the same command, and does not wait for it.
		b.entrypoint = Quote(append(entrypoint, "sh", "-c", "sleep infinity")...) + " </dev/null >/dev/null 2>&1 &"
	}
	if environment == &p.Environment && !environment.Context.Has(taskdir.Dockerfile) {
		return b, environment.Context.Below(b.fromRoot(".")), nil
	}
	return b, nil, nil
}

// images prepares each of a task's images once, for all its runs.
type images struct {
	progress io.Writer

	mu    sync.Mutex
	ready map[[2]string]sandbox.Report
}

// once keeps no failure, since that may be only one run's cancellation.
func (i *images) once(key [2]string, prepare func() (sandbox.Report, error)) (sandbox.Report, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if report, ok := i.ready[key]; ok {
		return report, nil
	}
	report, err := prepare()
	if err != nil {
		return report, err
	}
	if i.ready == nil {
		i.ready = map[[2]string]sandbox.Report{}
	}
	i.ready[key] = report
	return report, nil
}

func (i *images) own(ctx context.Context, backend sandbox.Backend) (sandbox.Report, error) {
	return i.once([2]string{}, func() (sandbox.Report, error) { return backend.Prepare(ctx, i.progress) })
}

func (i *images) foreign(ctx context.Context, engine sandbox.ForeignBackend, p *play, environment *taskdir.Environment) (sandbox.Report, error) {
	return i.once([2]string{environment.Image, environment.Folder}, func() (report sandbox.Report, err error) {
		bounded, cancel := context.WithTimeout(ctx, environment.BuildTimeout)
		defer cancel()
		if environment.Image != "" {
			report, err = engine.PrepareForeign(bounded, sandbox.ImageSource{Name: environment.Image}, i.progress)
		} else {
			report, err = i.build(bounded, engine, p, environment)
		}
		switch {
		case err == nil || ctx.Err() != nil:
		case bounded.Err() != nil:
			err = fmt.Errorf("the image was not ready within the task's build_timeout_sec of %v", environment.BuildTimeout)
		case environment.Image == "" && !p.terms.Network:
			err = fmt.Errorf("%w\nIf the build needs the network, give --allow-network", err)
		}
		return report, err
	})
}

// build works on a copy, so that the image is made of exactly the files that the version covers.
func (i *images) build(ctx context.Context, engine sandbox.ForeignBackend, p *play, environment *taskdir.Environment) (sandbox.Report, error) {
	dir, err := os.MkdirTemp("", "inquest-build-")
	if err != nil {
		return sandbox.Report{}, err
	}
	defer os.RemoveAll(dir)
	if err := environment.Context.Write(dir); err != nil {
		return sandbox.Report{}, fmt.Errorf("copy the build context: %w", err)
	}
	source := sandbox.ImageSource{Folder: dir, CopyOf: filepath.Join(p.terms.Dir, environment.Folder), Network: p.terms.Network}
	return engine.PrepareForeign(ctx, source, i.progress)
}

// WithoutOwnImage returns a backend that does not prepare Inquest's own image, for runs that
// all bring theirs.
func WithoutOwnImage(backend sandbox.Backend) sandbox.Backend { return foreignOnly{backend} }

type foreignOnly struct{ sandbox.Backend }

func (f foreignOnly) Unwrap() sandbox.Backend { return f.Backend }

// Prepare still fails on a machine that cannot run anything.
func (f foreignOnly) Prepare(ctx context.Context, _ io.Writer) (sandbox.Report, error) {
	for _, finding := range f.Diagnose(ctx) {
		if !finding.OK && (finding.Name == "docker" || finding.Name == "guest") {
			return sandbox.Report{}, fmt.Errorf("a task's own image needs Docker: %s.\n%s\nOr play it without Docker, with --image default", finding.Detail, finding.Remedy)
		}
	}
	return sandbox.Report{}, nil
}
