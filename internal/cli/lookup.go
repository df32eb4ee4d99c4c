package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/scenario"
)

func (a *app) findScenario(name string) (scenario.Scenario, error) {
	var names []string
	for _, s := range a.scenarios {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return scenario.Scenario{}, wrongCall("there is no scenario named %q; choose from: %s", name, strings.Join(names, ", "))
}

// findTarget returns a scenario, or the scenarios of a suite.
func (a *app) findTarget(name string) ([]scenario.Scenario, error) {
	at := slices.IndexFunc(a.suites, func(suite Suite) bool { return suite.Name == name })
	if at < 0 {
		found, err := a.findScenario(name)
		return []scenario.Scenario{found}, err
	}
	return slices.DeleteFunc(slices.Clone(a.scenarios), func(s scenario.Scenario) bool {
		return !slices.Contains(a.suites[at].Scenarios, s.Name)
	}), nil
}

// findRuns returns the run, or the runs of the batch, whose id starts with a prefix.
func findRuns(ctx context.Context, runs store.Store, prefix string) ([]event.Summary, error) {
	if prefix == "" {
		return nil, wrongCall("the run's id is empty; see inquest runs")
	}
	found, err := runs.Runs(ctx, prefix)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, wrongCall("no run or batch in %s has an id that starts with %q; see inquest runs", homeDir(), prefix)
	}
	for _, run := range found[1:] {
		if run.BatchID != found[0].BatchID || !strings.HasPrefix(run.BatchID, prefix) {
			return nil, wrongCall("more than one id starts with %q; give more of it", prefix)
		}
	}
	return found, nil
}

// findEvent returns the payload of a run's first event of a type, among a few events after a
// given one, or nil. It spares reading a whole log for what stands at its start or its end.
func findEvent[T any, P interface {
	*T
	event.Payload
}](ctx context.Context, runs store.Store, runID string, after int) (P, error) {
	const few = 4
	events, err := runs.Events(ctx, runID, after, few)
	if err != nil {
		return nil, err
	}
	for _, e := range events {
		if e.Type != P(nil).Type() {
			continue
		}
		payload, err := decode(runID, e)
		found, _ := payload.(P)
		return found, err
	}
	return nil, nil
}
