//go:build long

package inquest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestLongNewScenarioPassesItsAudit also shows that another module can build on the public API alone.
func TestLongNewScenarioPassesItsAudit(t *testing.T) {
	c := newCampaign(t)
	dir := filepath.Join(t.TempDir(), "my-incident")
	expect := func(cmd *exec.Cmd, wantStatus int, want string) {
		t.Helper()
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != wantStatus || !strings.Contains(string(output), want) {
			t.Fatalf("%v: %v, want %q in:\n%s", cmd.Args, cmd.ProcessState, want, output)
		}
	}
	expect(c.command("new", "scenario", dir, "--source", t.TempDir()), 2, "name one with --source")
	expect(c.command("new", "scenario", dir+" two"), 2, "lower-case letters")
	expect(c.command("new", "scenario", dir), 0, "./my-incident audit my-incident")
	expect(c.command("new", "scenario", dir), 2, "is not empty")

	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w")
	build.Dir, build.Env = dir, append(os.Environ(), "GOPROXY=off")
	expect(build, 0, "")
	own := func(args ...string) *exec.Cmd {
		cmd := c.command(args...)
		cmd.Path = filepath.Join(dir, "my-incident")
		return cmd
	}
	expect(own("audit", "my-incident", "--seeds", "1-2"), 0, "undo-everything")
	expect(own("run", "my-incident", "--agent", "oracle", "--json"), 0, `"passed":true,"score":100`)
}
