// Package harnesstest plays a scenario's built-in agents as MCP clients.
package harnesstest

import (
	"errors"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/scenario"
)

// A Client is a [scenario.Player] behind a connection that it can drop and make again.
type Client struct {
	*mcp.ClientSession
	tb      testing.TB
	connect func() mcp.Transport
	// ReconnectAt drops the connection before the call of that number.
	ReconnectAt int
	calls       int
}

// Connect returns a client that is closed with the test.
func Connect(tb testing.TB, connect func() mcp.Transport) *Client {
	c := &Client{tb: tb, connect: connect}
	c.open()
	tb.Cleanup(func() { _ = c.Close() })
	return c
}

func (c *Client) open() {
	var err error
	if c.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(c.tb.Context(), c.connect(), nil); err != nil {
		c.tb.Fatal(err)
	}
}

// Reconnect closes the connection and makes a new one.
func (c *Client) Reconnect() {
	if err := c.Close(); err != nil {
		c.tb.Fatal(err)
	}
	c.open()
}

// Texts makes a call, and returns its blocks of text and whether it is marked as an error.
func (c *Client) Texts(call *mcp.CallToolParams) (texts []string, isError bool) {
	c.tb.Helper()
	result, err := c.CallTool(c.tb.Context(), call)
	if err != nil {
		c.tb.Fatal(err)
	}
	for _, block := range result.Content {
		texts = append(texts, block.(*mcp.TextContent).Text)
	}
	return texts, result.IsError
}

// Task implements [scenario.Player].
func (c *Client) Task() string {
	texts, _ := c.Texts(&mcp.CallToolParams{Name: "get_task"})
	return texts[1]
}

var errEnded = errors.New("the run has ended")

// Call implements [scenario.Player].
func (c *Client) Call(tool string, args any) scenario.Reply {
	if c.calls++; c.calls == c.ReconnectAt {
		c.Reconnect()
	}
	texts, _ := c.Texts(&mcp.CallToolParams{Name: tool, Arguments: args})
	if strings.HasPrefix(texts[len(texts)-1], "The run has ended") {
		panic(errEnded)
	}
	return model.ParseResult(texts[0])
}

// Play stops the test unless the agent plays until the run has ended.
func (c *Client) Play(agent scenario.Agent) {
	c.tb.Helper()
	defer func() {
		if cause := recover(); cause != nil && cause != any(errEnded) {
			panic(cause)
		}
	}()
	c.tb.Fatalf("%s returned before the run had ended: %v", agent.Name, agent.Play(c))
}
