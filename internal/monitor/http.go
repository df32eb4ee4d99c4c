package monitor

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// TokenVariable is the environment variable that holds the token for metrics.
const TokenVariable = "INQUEST_METRICS_TOKEN"

// Metrics returns the handler for Prometheus. It checks no access.
func (m *Monitor) Metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{m}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// Bears reports whether a request has a bearer token. None has the empty one.
func Bears(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return token != "" && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// ServeHealth answers whenever the process does.
func ServeHealth(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }

// ServeReadiness answers 503 while the database does not answer, and never says why.
func (m *Monitor) ServeReadiness(w http.ResponseWriter, r *http.Request) {
	if m.Ready(r.Context()) {
		ServeHealth(w, r)
	} else {
		http.Error(w, "unavailable", http.StatusServiceUnavailable)
	}
}

// Handler serves health and metrics for a process that has no API. Metrics need the token, unless
// that is empty.
func (m *Monitor) Handler(token string) http.Handler {
	mux, metrics := http.NewServeMux(), m.Metrics()
	mux.HandleFunc("GET /healthz", ServeHealth)
	mux.HandleFunc("GET /readyz", m.ServeReadiness)
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if token != "" && !Bears(r, token) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send the token of $"+TokenVariable+" as a bearer token", http.StatusUnauthorized)
			return
		}
		metrics.ServeHTTP(w, r)
	})
	return mux
}
