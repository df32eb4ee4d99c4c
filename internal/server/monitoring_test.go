package server_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/inquest-eval/inquest/internal/monitor"
	"github.com/inquest-eval/inquest/internal/server"
	"github.com/inquest-eval/inquest/internal/server/servertest"
)

func TestSlotsAreSetByAnAdministrator(t *testing.T) {
	s := servertest.New(t)
	for _, wrong := range []int{0, 257} {
		s.Admin.Do(http.MethodPut, "/slots", server.Slots{Slots: wrong}).WantProblem("invalid")
	}
	s.Alice.Do(http.MethodPut, "/slots", server.Slots{Slots: 9}).WantProblem("forbidden")
	var slots server.Slots
	if s.Alice.Get("/slots").Into(&slots); slots.Slots != 2 {
		t.Errorf("a new installation has %d slots", slots.Slots)
	}
	s.Admin.Do(http.MethodPut, "/slots", server.Slots{Slots: 256}).Want(http.StatusOK)
	s.Alice.Get("/monitor").WantProblem("forbidden")
	var report monitor.Report
	if s.Admin.Get("/monitor").Into(&report); report.Slots.Total != 256 || report.Database.Stale || report.Machine.MemoryBytes == 0 {
		t.Errorf("the report is %+v", report)
	}
}

func TestProbesTellOnlyWhatTheCallerMayKnow(t *testing.T) {
	const token = "for-prometheus"
	withToken := func(c *server.Config) { c.MetricsToken = token }
	check := func(s *servertest.Server, c *servertest.Client, path, bearer string, status int, text string) {
		t.Helper()
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+path, nil)
		if bearer != "" {
			request.Header.Set("Authorization", "Bearer "+bearer)
		}
		response, err := c.HTTP.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		if response.StatusCode != status || !strings.Contains(string(body), text) || path != "/metrics" && string(body) != text {
			t.Errorf("%s with %q: got %d, want %d and %q: %.300s", path, bearer, response.StatusCode, status, text, body)
		}
	}
	s := servertest.New(t, withToken)
	check(s, s.Anonymous(), "/readyz", "", 200, "ok\n")
	check(s, s.Anonymous(), "/metrics", "", 401, "")
	check(s, s.Anonymous(), "/metrics", token+"x", 401, "")
	check(s, s.Alice, "/metrics", "", 403, "")
	check(s, s.Admin, "/metrics", "", 200, "\ninquest_slots 2\n")
	check(s, s.Anonymous(), "/metrics", token, 200, "\ninquest_database_up 1\n")
	check(s, s.Anonymous(), "/healthz", "", 200, "ok\n")

	s = servertest.New(t)
	check(s, s.Anonymous(), "/metrics", " ", 401, "")

	s = servertest.New(t, withToken)
	_ = s.Store.Close()
	check(s, s.Admin, "/healthz", "", 200, "ok\n")
	check(s, s.Admin, "/readyz", "", 503, "unavailable\n")
	check(s, s.Anonymous(), "/metrics", token, 200, "\ninquest_database_up 0\n")
}
