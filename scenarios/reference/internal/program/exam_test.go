package program

import (
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/runner/runnertest"
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/play"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/task"
)

func module(t *testing.T, name string) []byte {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/modules.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		if file.Name == name {
			return file.Data
		}
	}
	t.Fatalf("there is no module %s", name)
	return nil
}

// sitExam grades whatever an agent does, with the named module as the exam's adapter.
func sitExam(t *testing.T, adapter string, work func(scenario.Player) error) runnertest.Result {
	t.Helper()
	exam := Exam{Module: "doubler", Starter: module(t, "starter"), Adapter: module(t, adapter), Hidden: []Group{{
		Criterion: task.Criterion{Check: "doubles", Points: task.MaxScore},
		Cases:     []Case{{Input: 21, Want: map[string][]int{"twice": {42}}}},
	}}}
	doubling := task.Define(scenario.Scenario{Name: "doubling", Version: "1.0.0"}, func(draw.Seed) *scenario.Instance { return exam.Instance(nil) })
	return runnertest.Play(t, doubling, runnertest.Options{Agent: scenario.Agent{Name: "test", Play: work}})
}

func submitting(t *testing.T, name string) func(scenario.Player) error {
	source := module(t, name)
	return func(p scenario.Player) error { return play.Write(p, "doubler.py", source) }
}

func TestStrayOutputAndThreadsDoNotFailARightProgram(t *testing.T) {
	if result := sitExam(t, "adapter", submitting(t, "chatty")); result.Score != task.MaxScore {
		t.Errorf("%d points: %s %q", result.Score, result.Reason, result.Scorecard.Unmet)
	}
}

func expectFailure(t *testing.T, work func(scenario.Player) error, want string) {
	t.Helper()
	result := sitExam(t, "adapter", work)
	if result.Outcome == event.Failed || result.Score != 0 || !strings.HasPrefix(strings.Join(result.Scorecard.Unmet, "\n"), want) {
		t.Errorf("%s (%s) with %d points: %q, want %q", result.Outcome, result.Reason, result.Score, result.Scorecard.Unmet, want)
	}
}

func TestWrongProgramsFailCleanly(t *testing.T) {
	for name, want := range map[string]string{
		"starter":            `doubles: in case 1, answer["twice"][0] is 21, want 42`,
		"exits-early":        "program-runs: doubler.py: it ended without giving one answer for each case",
		"prints-pass-lines":  "program-runs: doubler.py: it ended without giving one answer for each case",
		"syntax-error":       `program-runs: doubler.py: it ended with status 1: "SyntaxError`,
		"floods-the-answers": "program-runs: doubler.py: its answers exceed 4 MiB",
		"patches-json":       "doubles: in case 1, answer is true, want",
		"equals-anything":    `doubles: in case 1, answer lacks "twice"`,
		"raises":             `doubles: in case 1 it raised "KeyError: 21"`,
		"not-a-number":       `doubles: in case 1 it raised "ValueError`,
		"extra-key":          "doubles: in case 1, answer has 2 entries, want 1",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectFailure(t, submitting(t, name), want)
		})
	}
}

func TestALinkIsNotFollowed(t *testing.T) {
	expectFailure(t, func(p scenario.Player) error {
		_, err := play.Run(p, "mv doubler.py other.py && ln -s other.py doubler.py", "")
		return err
	}, "program-runs: doubler.py is missing, is not a regular file")
}

func TestABrokenGraderFailsTheRun(t *testing.T) {
	result := sitExam(t, "syntax-error", submitting(t, "chatty"))
	if result.Outcome != event.Failed || !strings.Contains(result.Reason, "the grader cannot run the starter either") {
		t.Errorf("%s: %s", result.Outcome, result.Reason)
	}
}
