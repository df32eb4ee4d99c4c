package inquest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/inquest-eval/inquest/internal/harness/harnesstest"
	"github.com/inquest-eval/inquest/internal/plan"
	"github.com/inquest-eval/inquest/internal/runner/runnertest"
	"github.com/inquest-eval/inquest/internal/server"
	"github.com/inquest-eval/inquest/internal/server/servertest"
	"github.com/inquest-eval/inquest/scenario"
)

func builtIn(t *testing.T, name string) (played scenario.Scenario, oracle scenario.Agent) {
	played, err := plan.Catalog{Scenarios: builtIns()}.Scenario(name)
	if err != nil || played.Agents[0].Name != "oracle" {
		t.Fatal(name, err)
	}
	return played, played.Agents[0]
}

func TestOracleOverStdioComesBackToItsRun(t *testing.T) {
	c := newCampaign(t)
	played, oracle := builtIn(t, "terminal-repository")
	client := harnesstest.Connect(t, func() mcp.Transport {
		return &mcp.CommandTransport{Command: c.command("mcp", played.Name, "--size", "small", "--continue")}
	})
	client.ReconnectAt = 40
	client.Play(oracle)

	runs, err := c.runs.Runs(t.Context(), "")
	c.must(err)
	if run := runs[0]; len(runs) != 1 || *run.Score != played.MaxScore || !run.Passed || run.Resumes != 1 {
		t.Errorf("%d runs; the first scored %d after %d resumes", len(runs), *run.Score, run.Resumes)
	}
	shown, err := c.command("show", runs[0].RunID).CombinedOutput()
	if err != nil || !bytes.Contains(shown, []byte("played by an outside harness")) {
		t.Errorf("%v: %s", err, shown)
	}
}

func TestASharedRunOutlivesTheClientThatDroveIt(t *testing.T) {
	c := newCampaign(t)
	played, oracle := builtIn(t, "incident-tool-desk")
	connect := func() mcp.Transport {
		return &mcp.CommandTransport{Command: c.command("mcp", played.Name, "--continue")}
	}
	first, second := harnesstest.Connect(t, connect), harnesstest.Connect(t, connect)
	c.must(first.Close())
	second.Play(oracle)
	if runs, err := c.runs.Runs(t.Context(), ""); err != nil || len(runs) != 1 || !runs[0].Passed {
		t.Errorf("%d runs: %v", len(runs), err)
	}
}

func TestBothClientsOverHTTP(t *testing.T) {
	s := servertest.New(t, func(config *server.Config) { config.Catalog.Scenarios = builtIns() })
	s.Work()
	played, oracle := builtIn(t, "terminal-repository")
	runID, access := s.Alice.StartExternal(played.Name, 1)
	client := s.ConnectMCP(access)
	client.ReconnectAt = 40
	client.Play(oracle)
	if run, err := s.Store.Run(t.Context(), runID); err != nil || *run.Score != played.MaxScore || !run.Passed {
		t.Errorf("the oracle scored %d: %v", *run.Score, err)
	}

	_, access = s.Alice.StartExternal("incident-tool-desk", 1)
	playInTypeScript(t, []string{}, s.URL+access.Path, access.Token)
}

func TestTypeScriptClientOverStdio(t *testing.T) {
	c := newCampaign(t)
	server := c.command("mcp", "incident-tool-desk", "--seed", "1", "--size", "small")
	playInTypeScript(t, server.Env, append([]string{server.Path}, server.Args[1:]...)...)
}

// playInTypeScript has the official client make the oracle's calls for seed 1 of incident-tool-desk.
func playInTypeScript(t *testing.T, env []string, server ...string) {
	played, oracle := builtIn(t, "incident-tool-desk")
	calls := []mcp.CallToolParams{{Name: "get_task"}}
	for _, step := range runnertest.Play(t, played, runnertest.Options{Seed: 1, Size: scenario.Small, Agent: oracle}).Steps {
		calls = append(calls, mcp.CallToolParams{Name: step.Tool, Arguments: step.Args})
	}
	input, err := json.Marshal(calls)
	if err != nil {
		t.Fatal(err)
	}
	client := exec.CommandContext(t.Context(), "node", append([]string{"testdata/mcp-client.mjs"}, server...)...)
	client.Env, client.Stdin = env, bytes.NewReader(input)
	output, err := client.CombinedOutput()
	if want := fmt.Sprintf("The run has ended (completed), with %[1]d of %[1]d points", played.MaxScore); err != nil || !strings.Contains(string(output), want) {
		t.Errorf("%v: %s", err, output)
	}
}
