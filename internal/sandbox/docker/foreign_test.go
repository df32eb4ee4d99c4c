package docker_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/docker"
	"github.com/inquest-eval/inquest/internal/sandbox/docker/dockertest"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error that says %q", err, part)
		}
	}
}

// expect compares a script's output word by word.
func expect(t *testing.T, box sdk.Sandbox, script, want string) {
	t.Helper()
	result, err := box.Exec(t.Context(), sdk.Command{Script: script, MergeOutput: true})
	must(t, err)
	if got := strings.Join(strings.Fields(string(result.Stdout.Head)), " "); got != want {
		t.Errorf("%s\nprinted %q, want %q", script, got, want)
	}
}

func folderWith(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755))
	}
	return dir
}

func startForeign(t *testing.T, backend sandbox.ForeignBackend, spec sandbox.ForeignSpec) sandbox.Foreign {
	t.Helper()
	box, err := backend.StartForeign(t.Context(), spec)
	must(t, err)
	t.Cleanup(func() { box.Close() })
	return box
}

func TestForeignImage(t *testing.T) {
	backend := docker.New(dockertest.Config(t))
	report, err := backend.PrepareForeign(t.Context(), sandbox.ImageSource{Folder: folderWith(t, map[string]string{
		"Dockerfile": "FROM " + dockertest.BaseImage(t) + "\nWORKDIR /app\nCOPY . .\nRUN echo staff2:x:77:agent >>/etc/group\n" +
			"ENV GREETING=hello KEPT=yes\nUSER agent\nENTRYPOINT [\"false\"]\n",
		".dockerignore": "\ufeffanswer*\r\n\r\nDockerfile\r\n.dockerignore\r\n", "answer.txt": "42", "input": "data",
	})}, nil)
	must(t, err)
	if report.Workspace.Enforced || report.CPU.Enforced || !report.Memory.Enforced {
		t.Errorf("reported %+v", report)
	}
	limits := sandbox.Limits{MemoryBytes: 96 << 20, Processes: 48}
	box := startForeign(t, backend, sandbox.ForeignSpec{Image: report.ImageDigest, Env: []string{"GREETING=hi"}, Limits: limits})
	root := box.As("root", "ROLE=grader")

	t.Run("the image's folder, settings and user", func(t *testing.T) {
		const look = `pwd; ls -A; id -un; id -G; echo $HOME $GREETING $KEPT ${ROLE-none} >/dev/stdout`
		expect(t, box, look, "/app input agent 1000 77 /home/agent hi yes none")
		expect(t, root, look, "/app input root 0 /root hi yes grader")
		expect(t, box.As("4321:77"), `id -u; id -G; echo $HOME`, "4321 77 /")
		_, err := box.As("stranger").Exec(t.Context(), sdk.Command{})
		if _, denied := errors.AsType[*sdk.Denial](err); !denied {
			t.Errorf("an unknown user gives %v", err)
		}
	})
	t.Run("files, with each user's rights", func(t *testing.T) {
		must(t, root.WriteFile(t.Context(), "/etc/new", []byte("x")))
		expectError(t, box.WriteFile(t.Context(), "/etc/new", nil), "permission denied")
		must(t, box.WriteFile(t.Context(), "../tmp/mine", nil))
		expect(t, root, `stat -c %U /tmp/mine; mkdir /logs; ln -s /etc /tests; echo planted >/logs/reward`, "agent")
		must(t, root.Apply(t.Context(), []sdk.Change{
			{Path: "tests", Kind: sdk.Folder, Mode: 0o700},
			{Path: "tests/deep/run", Kind: sdk.Regular, Mode: 0o755, Data: []byte("echo ran")},
			{Path: "tests/link", Kind: sdk.Symlink, Data: []byte("deep/run")},
			{Path: "logs", Kind: sdk.Deleted},
		}))
		expect(t, root, `/tests/link; ls -d /logs /etc/deep 2>/dev/null`, "ran")
		_, err := box.ReadFile(t.Context(), "/tests/link", 100)
		expectError(t, err, "permission denied")
		if packed, err := box.Pack(t.Context(), "tests", 100); err != nil || len(packed) != 4 || string(packed[3].Data) != "echo ran" {
			t.Errorf("packed %v, %v", packed, err)
		}
	})
	t.Run("processes of every user end", func(t *testing.T) {
		expect(t, root, `sleep 600 &`, "")
		must(t, box.Spare(t.Context()))
		result, err := box.Exec(t.Context(), sdk.Command{Script: "setsid sleep 601 & sleep 602", Timeout: 200 * time.Millisecond})
		if err != nil || !result.TimedOut {
			t.Errorf("got %+v, %v, want a timeout", result, err)
		}
		expect(t, box, `pgrep -a sleep | cut -d' ' -f3; setsid sleep 603 &`, "600")
		expect(t, root, `setsid sleep 604 &`, "")
		must(t, box.Halt(t.Context()))
		expect(t, root, `ps -e -o args= | grep -o '^sleep.*'`, "sleep 600")
	})
	t.Run("limits", func(t *testing.T) {
		for limit, load := range map[string]string{
			"memory": `python3 -c 'import time; d = b"x" * (200 << 20); time.sleep(600)'`, "processes": "for i in {1..100}; do sleep 600 & done; wait",
		} {
			if result, err := box.Exec(t.Context(), sdk.Command{Script: load}); err != nil || result.Exceeded != limit {
				t.Errorf("got %+v, %v, want the %s limit", result, err, limit)
			}
		}
	})
	t.Run("root has no network, and cannot reach the guest", func(t *testing.T) {
		expect(t, root, `tail -n +2 /proc/net/route; for s in TERM KILL STOP SEGV; do kill -$s 1; done; { echo >/proc/1/fd/1 || echo refused; } 2>/dev/null`, "refused")
		_, err := root.ReadFile(t.Context(), "/proc/self/maps", 100)
		expectError(t, err, "/proc")
	})
	t.Run("departures", func(t *testing.T) {
		asRoot := startForeign(t, backend, sandbox.ForeignSpec{Image: report.ImageDigest, User: "0", Workdir: "/made/anew"})
		expect(t, asRoot, "pwd; rmdir $PWD", asRoot.Workdir())
		expect(t, asRoot, "pwd", "/")
		more := slices.DeleteFunc(asRoot.Departures(), func(line string) bool { return slices.Contains(box.Departures(), line) })
		if len(more) != 1 || !strings.HasPrefix(more[0], "commands run as root") || !slices.Contains(box.Departures(), "the CPU limit is not enforced") {
			t.Errorf("root adds %q to %q", more, box.Departures())
		}
	})
}

func TestForeignImagesThatCannotRun(t *testing.T) {
	backend, base := docker.New(dockertest.Config(t)), dockertest.BaseImage(t)
	prepare := func(dockerfile string) (sandbox.Report, error) {
		return backend.PrepareForeign(t.Context(), sandbox.ImageSource{Folder: folderWith(t, map[string]string{"Dockerfile": dockerfile})}, nil)
	}
	_, err := prepare("FROM " + base + "\nRUN echo the reason $((6 * 7)); false")
	expectError(t, err, "the reason 42", "without the network")
	_, err = backend.PrepareForeign(t.Context(), sandbox.ImageSource{Folder: t.TempDir()}, nil)
	expectError(t, err, "Dockerfile")

	empty, err := prepare("FROM scratch\nCOPY Dockerfile /")
	must(t, err)
	_, err = backend.StartForeign(t.Context(), sandbox.ForeignSpec{Image: empty.ImageDigest})
	expectError(t, err, "has no bash")

	named, err := backend.PrepareForeign(t.Context(), sandbox.ImageSource{Name: base}, nil)
	must(t, err)
	_, err = backend.StartForeign(t.Context(), sandbox.ForeignSpec{Image: named.ImageDigest, User: "stranger"})
	expectError(t, err, `no user "stranger"`)

	undeclared := dockertest.Config(t)
	undeclared.Image = base
	_, err = docker.New(undeclared).Prepare(t.Context(), nil)
	expectError(t, err, "does not declare")
}
