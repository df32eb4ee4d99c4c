package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/harness"
	"github.com/inquest-eval/inquest/internal/model/external"
)

// agentHeader names the declared agent that makes a connection's calls.
const agentHeader = "Inquest-Agent"

// An MCPAccess is all that an outside harness needs.
type MCPAccess struct {
	Path      string    `json:"path" doc:"That of the run's streamable HTTP endpoint, on this server."`
	Token     string    `json:"token" doc:"A bearer token for that endpoint alone. It cannot be had again."`
	ExpiresAt time.Time `json:"expires_at"`
}

func (s *Server) addMCPRoutes() {
	register(s, User, creation("POST /runs/{run}/mcp-token", "createMcpToken", "Get the MCP token of an external run, in place of any earlier one"),
		onRun(s, s.newMCPAccess))
	s.handle(RunToken, "POST "+mcpPath("{run}"), http.HandlerFunc(s.serveMCP))
}

func mcpPath(runID string) string { return Prefix + "/runs/" + runID + "/mcp" }

func (s *Server) newMCPAccess(ctx context.Context, run event.Summary) (MCPAccess, error) {
	switch {
	case run.Owner != callerOf(ctx).ID:
		return MCPAccess{}, refuse(codeForbidden, "only its owner may play run %s", run.RunID)
	case !run.IsExternal() || run.Imported:
		return MCPAccess{}, refuse(codeConflict, "only a run started here with the agent %s takes calls", event.ExternalAgent)
	case run.Closed():
		return MCPAccess{}, refuse(codeRunEnded, "run %s has ended; fork it to go on from one of its turns", run.RunID)
	}
	grant, secret, err := s.accounts.NewRunToken(ctx, callerOf(ctx), run.RunID)
	return MCPAccess{Path: mcpPath(run.RunID), Token: secret, ExpiresAt: grant.ExpiresAt}, err
}

// serveMCP keeps no session, so any server can take any request, also after a restart.
func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request) {
	runID := r.PathValue("run")
	server, err := harness.Run{
		Store: s.config.Store, ID: runID, Door: external.Mail{Store: s.config.Store, RunID: runID},
		Agent: r.Header.Get(agentHeader), Request: r.Context(), Version: s.config.Version,
	}.Server(r.Context())
	if errors.Is(err, harness.ErrNotUnderWay) {
		err = refuse(codeConflict, "%v", err)
	}
	if err != nil {
		s.writeProblem(w, r, err)
		return
	}
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, MaxRequestBodyBytes: harness.MaxMessageBytes,
		DisableLocalhostProtection: true, // The server has checked the host, and knows of its proxy.
	}).ServeHTTP(w, r)
}
