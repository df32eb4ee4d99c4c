// Package machine joins sandboxes into what a run needs: the agent's sandbox with the
// scenario's services beside it, and fresh ones of the same shape for hidden checks.
package machine

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// A Machine is a sandbox and the services that it can reach. Closing it stops them all.
type Machine struct {
	sdk.Sandbox
	services      []*service
	removeSockets func()
	closeOnce     sync.Once
	closeErr      error
}

// Start returns an agent's machine. The services start while stage puts the instance's files
// into the backend's cache.
func Start(ctx context.Context, backend sandbox.Backend, instance *scenario.Instance, stage func(context.Context) (string, error)) (*Machine, error) {
	return start(ctx, backend, instance.Services, func(ctx context.Context, sockets string) (sdk.Sandbox, error) {
		base, err := stage(ctx)
		if err != nil {
			return nil, fmt.Errorf("stage the instance's files: %w", err)
		}
		return backend.Start(ctx, sandbox.Spec{Base: base, ReadOnly: instance.ReadOnly, Env: instance.Env, Sockets: sockets})
	})
}

func start(ctx context.Context, backend sandbox.Backend, services []scenario.Service, client func(ctx context.Context, sockets string) (sdk.Sandbox, error)) (*Machine, error) {
	m := &Machine{removeSockets: func() {}}
	var sockets string
	if len(services) > 0 {
		var err error
		if sockets, m.removeSockets, err = backend.NewSocketDir(); err != nil {
			return nil, err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, declared := range services {
		s := &service{Service: declared}
		m.services = append(m.services, s)
		group.Go(func() error { return s.start(ctx, backend, sockets) })
	}
	group.Go(func() error {
		box, err := client(ctx, sockets)
		if err == nil {
			m.Sandbox = box
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Close ends every process of the machine. It may be called twice.
func (m *Machine) Close() error {
	m.closeOnce.Do(func() {
		var errs []error
		if m.Sandbox != nil {
			errs = append(errs, m.Sandbox.Close())
		}
		for _, s := range m.services {
			if s.box != nil {
				errs = append(errs, s.box.Close())
			}
		}
		m.removeSockets()
		m.closeErr = errors.Join(errs...)
	})
	return m.closeErr
}

// startWith starts a sandbox whose workspace holds only the files.
func startWith(ctx context.Context, backend sandbox.Backend, spec sandbox.Spec, files []scenario.File) (sdk.Sandbox, error) {
	box, err := backend.Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	changes := make([]sdk.Change, len(files))
	for i, file := range files {
		changes[i] = sdk.Change{Path: file.Path, Kind: sdk.Regular, Mode: file.Mode(), Size: int64(len(file.Data)), Data: file.Data}
	}
	if err := box.Apply(ctx, changes); err != nil {
		return nil, errors.Join(err, box.Close())
	}
	return box, nil
}
