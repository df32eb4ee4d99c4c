package servertest

import (
	"sync"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
	"github.com/inquest-eval/inquest/internal/server"
	"github.com/inquest-eval/inquest/internal/worker"
)

// WithSandbox gives the server the real sandbox, which verify, import and [Server.StartWorker] need.
func WithSandbox(tb testing.TB) Option {
	return func(config *server.Config) {
		config.Backend, config.Cache = sandboxtest.Backend(tb), sandboxtest.CacheDir(tb)
		config.Queue = worker.New(worker.Config{Store: config.Store, Version: config.Version, Log: config.Log})
	}
}

// StartWorker plays the queued runs until the test ends.
func (s *Server) StartWorker() {
	config := s.Config
	options := &worker.Options{
		Runner:    runner.Config{Backend: config.Backend, CacheDir: config.Cache, PlatformVersion: config.Version, FirstRetry: time.Millisecond},
		Scenarios: config.Catalog.Scenarios, Grace: time.Millisecond,
		Open: config.Providers.Opener(config.Catalog),
	}
	var working sync.WaitGroup
	working.Go(func() {
		if err := config.Queue.Run(s.tb.Context(), options); err != nil && s.tb.Context().Err() == nil {
			s.tb.Errorf("the worker stopped: %v", err)
		}
	})
	s.tb.Cleanup(working.Wait)
}
