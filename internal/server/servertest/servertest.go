// Package servertest runs a server on loopback, with a new SQLite store and the toy scenarios.
package servertest

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/account"
	"github.com/inquest-eval/inquest/internal/plan"
	"github.com/inquest-eval/inquest/internal/server"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/sqlite"
	"github.com/inquest-eval/inquest/internal/toy"
	"github.com/inquest-eval/inquest/internal/vault"
	"github.com/inquest-eval/inquest/internal/worker"
	"github.com/inquest-eval/inquest/scenario"
)

// Password is that of every account made here.
const Password = "correct horse"

// A Server stops when its test ends.
type Server struct {
	*server.Server
	Config server.Config
	Store  store.Store
	// URL has no path.
	URL string
	// Admin, Alice and Bob are signed in, and nil on a server that is not set up.
	Admin, Alice, Bob *Client

	tb testing.TB
}

// An Option changes the configuration.
type Option func(*server.Config)

// New returns a server with an administrator and two users.
func New(tb testing.TB, options ...Option) *Server {
	tb.Helper()
	s := NewEmpty(tb, options...)
	s.Admin = s.Anonymous()
	s.Admin.Post("/setup", server.Login{Name: "admin", Password: Password}).Want(http.StatusCreated).Into(&s.Admin.Account)
	s.Alice, s.Bob = s.AddUser("alice"), s.AddUser("bob")
	return s
}

// NewEmpty returns a server that is not set up.
func NewEmpty(tb testing.TB, options ...Option) *Server {
	tb.Helper()
	home := tb.TempDir()
	runs, err := sqlite.Open(tb.Context(), home)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = runs.Close() })
	config := server.Config{
		Version: "test", Store: runs, Cache: filepath.Join(home, "cache"), Catalog: plan.Catalog{Scenarios: []scenario.Scenario{toy.Scenario(), toy.Strict()}},
		Providers:    account.NewProviders(runs, vault.New(runs, vault.KeySource{File: filepath.Join(home, "vault.key")}), ""),
		Log:          slog.New(slog.NewTextHandler(tb.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
		Queue:        worker.New(worker.Config{Store: runs, Version: "test", Beat: time.Second}),
		PasswordCost: account.Cost{N: 2, P: 1},
	}
	for _, option := range options {
		option(&config)
	}
	s := &Server{Server: server.New(config), Config: config, Store: config.Store, tb: tb}
	listening := httptest.NewServer(s.Server)
	tb.Cleanup(func() {
		s.EndStreams()
		listening.Close()
	})
	s.URL = listening.URL
	return s
}

// AddUser makes an account, and signs it in.
func (s *Server) AddUser(name string) *Client {
	s.tb.Helper()
	if _, err := account.NewService(s.Store, s.Config.PasswordCost).Create(s.tb.Context(), account.Login{Name: name, Password: Password}, account.User); err != nil {
		s.tb.Fatal(err)
	}
	return s.SignIn(name)
}

// SignIn returns a client with a sign-in of its own.
func (s *Server) SignIn(name string) *Client {
	s.tb.Helper()
	c := s.Anonymous()
	c.Post("/session", server.Login{Name: name, Password: Password}).Want(http.StatusOK).Into(&c.Account)
	return c
}

// AllowLoopback lets accounts reach a test's fake providers.
func (s *Server) AllowLoopback() {
	s.tb.Helper()
	err := s.Store.ChangeServerSettings(s.tb.Context(), func(settings *store.ServerSettings) { settings.AllowedAddresses = []string{"127.0.0.1"} })
	if err != nil {
		s.tb.Fatal(err)
	}
}
