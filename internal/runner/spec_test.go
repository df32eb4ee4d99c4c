package runner_test

import (
	"testing"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/scenario"
)

func TestAnImportedSourceIsNotPassedOn(t *testing.T) {
	var run event.Summary
	run.Source = []byte(`{"dir":"/chosen","variables":["KEY"]}`)
	for _, run.Imported = range []bool{false, true} {
		if source := runner.SpecOf(run, scenario.Scenario{}).Started("").Source; (source == nil) != run.Imported {
			t.Errorf("imported %t: a fork's source is %q", run.Imported, source)
		}
	}
}
