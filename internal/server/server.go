// Package server is the HTTP API of inquest serve. docs/server.md describes it.
package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/inquest-eval/inquest/internal/account"
	"github.com/inquest-eval/inquest/internal/console"
	"github.com/inquest-eval/inquest/internal/plan"
	"github.com/inquest-eval/inquest/internal/provider"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/worker"
)

// Prefix starts the path of every operation.
const Prefix = "/api/v1"

// Config is what a server needs. Adding routes must use none of it, since [OpenAPI] gives none.
type Config struct {
	Version string
	Store   store.Store
	Catalog plan.Catalog
	// Providers gives each account its credentials and models.
	Providers account.Providers
	// Queue takes the runs that are started here. If it is nil, the server makes one on Store. Whoever
	// starts the server calls its Run.
	Queue *worker.Queue
	// Home and Cache are the folders whose disks the monitor measures. Cache also holds transfers.
	Home, Cache string
	// Backend runs the hidden checks again, for verify and import. Nothing starts it before that.
	Backend sandbox.Backend
	// HeldOutSecret is called when an administrator plays that split.
	HeldOutSecret func() ([]byte, error)
	// MetricsToken, unless it is empty, opens /metrics to a caller who is no administrator.
	MetricsToken string
	// Log is [slog.Default] if nil.
	Log *slog.Logger

	// Origin is where browsers reach the server, from [ParseOrigin]. It may be nil.
	Origin        *url.URL
	SecureCookies bool
	// SetupToken, unless it is empty, must be given to make the first administrator.
	SetupToken string
	// TrustedProxies are the peers whose X-Forwarded-For is believed.
	TrustedProxies []netip.Prefix
	// PasswordCost is [account.DefaultCost] if zero.
	PasswordCost account.Cost
}

// A Server is an [http.Handler].
type Server struct {
	config   Config
	log      *slog.Logger
	accounts *account.Service
	mux      *http.ServeMux
	api      huma.API
	routes   []Route
	origins  *http.CrossOriginProtection
	// codexFlows holds a *codexFlow by account.
	codexFlows  sync.Map
	antigravity antigravityCache
	runServices
	// closing is done once streams are to end.
	closing    context.Context
	endStreams context.CancelFunc
}

// New returns a server. It starts nothing.
func New(config Config) *Server {
	if config.Queue == nil {
		config.Queue = worker.New(worker.Config{Store: config.Store, Version: config.Version, Log: config.Log})
	}
	s := &Server{
		config: config, log: cmp.Or(config.Log, slog.Default()), mux: http.NewServeMux(), origins: http.NewCrossOriginProtection(),
		accounts: account.NewService(config.Store, config.PasswordCost),
	}
	s.closing, s.endStreams = context.WithCancel(context.Background())
	if config.Origin != nil {
		_ = s.origins.AddTrustedOrigin(config.Origin.String()) // ParseOrigin has checked it.
	}
	s.api = humago.New(s.mux, apiConfig(config.Version))
	s.mux.HandleFunc("/api/", s.serveUnknown)

	s.handle(Public, "/", console.Embedded())
	s.addDocumentRoute()
	s.addSessionRoutes()
	s.addOwnAccountRoutes()
	s.addAccountRoutes()
	s.addSettingsRoutes()
	s.addProtocolRoute()
	s.addCredentialRoutes()
	s.addCodexRoutes()
	s.addAntigravityRoutes()
	s.addProfileRoutes()
	s.addRunRoutes()
	s.addMCPRoutes()
	s.addMonitoringRoutes()
	return s
}

// EndStreams cancels every GET request, now and later, so that a shutdown need not wait for them.
func (s *Server) EndStreams() { s.endStreams() }

// manager acts for the caller. For a run's owner, use the config's Providers.
func (s *Server) manager(ctx context.Context) provider.Manager {
	return s.config.Providers.For(callerOf(ctx).ID)
}
