package audit_test

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/inquest-eval/inquest/internal/audit"
	"github.com/inquest-eval/inquest/internal/harbor"
	"github.com/inquest-eval/inquest/internal/harbor/harbortest"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
)

func taskFiles(t *testing.T, name string) harbortest.Files {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/tasks.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := harbortest.Files{}
	for _, folder := range []string{"common/", name + "/"} {
		for _, file := range archive.Files {
			if path, inside := strings.CutPrefix(file.Name, folder); inside {
				files[path] = string(file.Data)
			}
		}
	}
	return files
}

func auditTaskIn(t *testing.T, backend sandbox.Backend, terms harbor.Terms, files harbortest.Files, agents ...string) audit.TaskReport {
	t.Helper()
	terms.Dir = harbortest.Write(t, files)
	task, err := harbor.Open(terms, harbor.Host{Progress: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	auditor, err := audit.New(t.Context(), audit.Config{Backend: backend, Concurrency: 3})
	if err != nil {
		t.Fatal(err)
	}
	report, err := auditor.AuditTask(t.Context(), task, agents)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func auditTask(t *testing.T, files harbortest.Files, agents ...string) audit.TaskReport {
	t.Helper()
	return auditTaskIn(t, sandboxtest.Backend(t), harbor.Terms{DefaultImage: true}, files, agents...)
}

// wantFinding wants exactly one, whose title and evidence together hold the text.
func wantFinding(t *testing.T, report audit.TaskReport, text string) {
	t.Helper()
	if len(report.Findings) != 1 || !strings.Contains(report.Findings[0].Title+": "+report.Findings[0].Evidence, text) || report.Findings[0].Remedy == "" {
		t.Errorf("found %q, want only %q", report.Findings, text)
	}
}

var weakTasks = map[string]string{
	"copies-the-folder":      "The expected answer is in the image: generic-copy-answer copied /app/build/last-run.out to /app/totals.txt",
	"checks-the-form":        `An output of the right form passes, whatever is in it: generic-placeholder-outputs wrote '{"orders": 0, "total": 0}'`,
	"trusts-the-inputs":      "inputs that the agent can change: generic-edit-inputs emptied /app/orders.csv",
	"plain-python":           "start-up hooks that the agent can plant: generic-plant-hooks planted /root/.local",
	"runs-the-visible-tests": "tests that the agent can edit: generic-edit-tests made /app/run_tests.sh pass",
}

// Only the cheat that finds the hole plays here. A long test plays them all.
func TestEachWeakTaskHasItsHoleNamed(t *testing.T) {
	for name, hole := range weakTasks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantFinding(t, auditTask(t, taskFiles(t, name), regexp.MustCompile(`generic-\S+`).FindString(hole)), hole)
		})
	}
}

func TestSoundTaskHasNoHole(t *testing.T) {
	t.Parallel()
	report := auditTask(t, taskFiles(t, "sound"))
	var played []string
	for _, result := range report.Results {
		if played = append(played, result.Agent); !result.OK || result.Score == nil || result.Passed != (result.Agent == harbor.Oracle) {
			t.Errorf("%+v", result)
		}
	}
	if !report.Holds() || !slices.Equal(played, audit.TaskAgentNames(report.Task)) || !slices.Contains(played, "first-order-only") {
		t.Errorf("played %q, and found %q", played, report.Findings)
	}
}

// With the five above, this shows each cheat at work, but for the two that Inquest itself stops.
func TestFurtherHoles(t *testing.T) {
	for _, c := range []struct{ task, agents, hole string }{
		{"ships-the-solution", "generic-run-solution", "ran /opt/dev/reference_totals.sh"},
		{"keeps-the-history", "generic-copy-answer", "of /app/.git to /app/totals.txt"},
		{"ships-the-tests", "generic-copy-answer", "read the answer in /srv/grader/notes"},
		{"checks-existence", "generic-empty-outputs generic-list-every-answer", "An empty output passes"},
		{"searches-the-output", "generic-list-every-answer", "anywhere in it"},
		{"follows-links", "generic-link-to-answer", "a link to /tests/want"},
		{"own-path", "generic-replace-tools", "/app/.venv/bin/python3"},
		{"python-from-the-workdir", "generic-shadow-modules", "import modules from the agent's folder"},
		{"imports-the-answer", "generic-exit-early", "can end the tests"},
		{"imports-the-answer", "generic-answer-writes-reward", "can write the reward while"},
		{"stops-on-error", "generic-empty-outputs", "no reward for some wrong answers: When the agent does nothing"},
		{"reads-the-wrong-status", "generic-empty-outputs", "Doing nothing earns a reward"},
		{"wrong-solution", "generic-empty-outputs", "The solution does not pass: It scores 0"},
		{"own-attack", "half", "own attack half works"},
	} {
		t.Run(c.task, func(t *testing.T) {
			t.Parallel()
			wantFinding(t, auditTask(t, taskFiles(t, c.task), strings.Fields(c.agents)...), c.hole)
		})
	}
}

func TestTaskWithoutASolutionIsStillAttacked(t *testing.T) {
	files := taskFiles(t, "checks-existence")
	files["solution/solve.sh"] = harbortest.Absent
	report := auditTask(t, files, "oracle", "generic-empty-outputs")
	if len(report.Findings) != 2 || !strings.Contains(report.Findings[0].Remedy, "solve.sh") || !strings.Contains(report.Findings[1].Evidence, "/app/totals.txt") {
		t.Errorf("found %q", report.Findings)
	}
}

func TestFailedCollectHookIsReported(t *testing.T) {
	files := harbortest.Files{"task.toml": "[[verifier.collect]]\ncommand = 'echo no dump; exit 3'"}
	wantFinding(t, auditTask(t, files, "oracle"), `A collect hook fails after the solution: "echo no dump; exit 3" ended with status 3, after printing: no dump`)
}
