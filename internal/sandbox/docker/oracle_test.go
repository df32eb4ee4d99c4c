package docker_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/inquest-eval/inquest/internal/sandbox/docker/dockertest"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
)

// program returns a function that runs the real program, and returns its output and its status.
func program(t *testing.T) func(setting string, args ...string) (string, int) {
	dockertest.Backend(t)
	sandboxtest.InstallGuest(t)
	home := t.TempDir()
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "INQUEST_CACHE=" + sandboxtest.CacheDir(t), "DOCKER_HOST=" + dockertest.Host(t)}
	return func(setting string, args ...string) (string, int) {
		cmd := exec.CommandContext(t.Context(), "inquest", args...)
		cmd.Env = append([]string{"INQUEST_SANDBOX=" + setting}, env...)
		var stderr strings.Builder
		cmd.Stderr = &stderr
		output, err := cmd.Output()
		if err != nil {
			output = append(output, stderr.String()...)
		}
		return string(output), cmd.ProcessState.ExitCode()
	}
}

func compareOracles(t *testing.T, scenario, size string) {
	inquest := program(t)
	lines := map[string]string{}
	for _, backend := range []string{"bubblewrap", "docker"} {
		line, status := inquest("", "run", scenario, "--agent", "oracle", "--seed", "7", "--size", size, "--json", "--sandbox", backend)
		if status != 0 || !gjson.Get(line, "passed").Bool() || gjson.Get(line, "sandbox.backend").String() != backend {
			t.Fatalf("%s ended with status %d: %s", backend, status, line)
		}
		lines[backend] = line
	}
	for _, field := range []string{"score", "dimensions", "deductions", "usage.tool_calls", "sandbox.image_digest", "sandbox.limits"} {
		if want, got := gjson.Get(lines["bubblewrap"], field), gjson.Get(lines["docker"], field); !want.Exists() || got.Raw != want.Raw {
			t.Errorf("%s is %s on Docker and %s on bubblewrap", field, got, want)
		}
	}
	t.Logf("%s of %s on both", gjson.Get(lines["docker"], "score"), gjson.Get(lines["docker"], "max_score"))
}

func TestOracleScoresAsOnBubblewrap(t *testing.T) { compareOracles(t, "slot-ring-buffer", "small") }

func TestChoosingTheBackend(t *testing.T) {
	inquest := program(t)
	for _, c := range []struct {
		setting, args string
		status        int
		says          []string
	}{
		{" Docker\r", "doctor", 0, []string{"rootless", "passed every check", "not enforced: no cgroup"}},
		{"podman", "doctor --sandbox bubblewrap", 0, []string{"user namespaces"}},
		{"podman", "doctor", 2, []string{`$INQUEST_SANDBOX is "podman": choose bubblewrap or docker`}},
		{"", "doctor --sandbox podman", 2, []string{"--sandbox", "choose bubblewrap or docker"}},
	} {
		output, status := inquest(c.setting, strings.Fields(c.args)...)
		for _, part := range c.says {
			if status != c.status || !strings.Contains(output, part) {
				t.Errorf("%+v ended with status %d:\n%s", c, status, output)
			}
		}
	}
}
