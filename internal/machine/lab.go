package machine

import (
	"context"
	"errors"
	"sync"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// WithLab lends a lab to a scenario's function. Whatever that leaves open, by mistake or by
// panicking, is closed afterwards. The lab's commands get the same settings as the agent's.
func WithLab[T any](backend sandbox.Backend, env []string, use func(scenario.Lab) (T, error)) (result T, err error) {
	l := &lab{backend: backend, env: env}
	defer func() {
		if closeErr := l.close(); err == nil {
			err = closeErr
		}
	}()
	return use(l)
}

type lab struct {
	backend sandbox.Backend
	env     []string
	mu      sync.Mutex
	opened  []*Machine
}

func (l *lab) Open(ctx context.Context, files []scenario.File, services ...scenario.Service) (sdk.Sandbox, error) {
	m, err := start(ctx, l.backend, services, func(ctx context.Context, sockets string) (sdk.Sandbox, error) {
		return startWith(ctx, l.backend, sandbox.Spec{Env: l.env, Sockets: sockets}, files)
	})
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.opened = append(l.opened, m)
	return m, nil
}

func (l *lab) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	var errs []error
	for _, m := range l.opened {
		errs = append(errs, m.Close())
	}
	return errors.Join(errs...)
}
