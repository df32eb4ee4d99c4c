package servertest

import (
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/inquest-eval/inquest/internal/harness/harnesstest"
	"github.com/inquest-eval/inquest/internal/server"
)

// StartExternal queues a small run for an outside harness.
func (c *Client) StartExternal(scenario string, seed int) (runID string, access server.MCPAccess) {
	c.tb.Helper()
	var batch server.StartedBatch
	c.Post("/batches", map[string]any{"target": scenario, "agent": "external", "seeds": fmt.Sprint(seed), "size": "small"}).Want(http.StatusCreated).Into(&batch)
	runID = batch.RunIDs[0]
	c.Post("/runs/"+runID+"/mcp-token", nil).Want(http.StatusCreated).Into(&access)
	return runID, access
}

// ConnectMCP returns a client that has nothing but a run's token.
func (s *Server) ConnectMCP(access server.MCPAccess) *harnesstest.Client {
	return harnesstest.Connect(s.tb, func() mcp.Transport {
		return &mcp.StreamableClientTransport{Endpoint: s.URL + access.Path, HTTPClient: &http.Client{Transport: bearer(access.Token)}}
	})
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}
