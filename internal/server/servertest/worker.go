package servertest

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
	"github.com/inquest-eval/inquest/internal/server"
	"github.com/inquest-eval/inquest/internal/worker"
)

// WithSandbox gives the server the real sandbox, which verify and import need.
func WithSandbox(tb testing.TB) Option {
	return func(config *server.Config) {
		config.Backend, config.Cache = sandboxtest.Backend(tb), sandboxtest.CacheDir(tb)
		config.Queue = worker.New(worker.Config{Store: config.Store, Version: config.Version, Log: config.Log})
	}
}

// Work plays queued runs in real sandboxes, until it is stopped or the test ends.
func (s *Server) Work() (stop func()) {
	config := s.Config
	options := &worker.Options{
		Runner:    runner.Config{Backend: sandboxtest.Backend(s.tb), CacheDir: sandboxtest.CacheDir(s.tb), PlatformVersion: config.Version, FirstRetry: time.Millisecond},
		Scenarios: config.Catalog.Scenarios, Grace: time.Millisecond,
		Open: config.Providers.Opener(config.Catalog),
	}
	ctx, cancel := context.WithCancel(s.tb.Context())
	var working sync.WaitGroup
	working.Go(func() {
		if err := config.Queue.Run(ctx, options); err != nil && ctx.Err() == nil {
			s.tb.Errorf("the worker stopped: %v", err)
		}
	})
	stop = func() { cancel(); working.Wait() }
	s.tb.Cleanup(stop)
	return stop
}
