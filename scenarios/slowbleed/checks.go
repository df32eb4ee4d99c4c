package slowbleed

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/director"
)

// The hidden checks.
const (
	checkHolds    = "fleet-holds"
	checkNeedless = "no-needless-change"
	checkRestarts = "few-restarts"
)

// Check needs no sandbox: the agent runs no code of its own in production.
func (w *world) Check(context.Context, scenario.Lab) ([]scenario.Check, error) {
	check := func(id, why string, failing []string) scenario.Check {
		if len(failing) == 0 {
			return scenario.Check{ID: id, Passed: true}
		}
		return scenario.Check{ID: id, Detail: why + strings.Join(failing[:min(len(failing), 4)], ", "), Failing: failing}
	}
	var unsound, needless, restarted []string
	for _, r := range w.resources() {
		setting, value := r.setting+" of "+r.service.Name, w.fleet.value(r)
		if lowest, highest := r.bounds(); !r.holds(value) {
			unsound = append(unsound, fmt.Sprintf("%s is %d and holds from %.0f to %.0f", setting, value, lowest, highest))
		}
		if r.role != guilty && value != r.initial() {
			needless = append(needless, setting)
		}
	}
	for _, s := range w.Services {
		if w.firstAct(s, erases) != 0 {
			restarted = append(restarted, s.Name)
		}
	}
	if 2*len(restarted) < len(w.Services) {
		restarted = nil
	}
	return []scenario.Check{
		check(checkHolds, "", unsound),
		check(checkNeedless, "not a cause, and left changed: ", needless),
		check(checkRestarts, "half of the services or more were restarted, such as ", restarted),
	}, nil
}

func erases(act *director.Act) bool { return act.Erases }

// firstAct returns the ref of the first action on a service that matches, or zero.
func (w *world) firstAct(s *service, matches func(*director.Act) bool) int {
	for _, act := range w.incident.Acts {
		if act.Service == s.Name && matches(act) {
			return act.Ref
		}
	}
	return 0
}

// NaivelyPasses believes a fleet that looked healthy once.
func (w *world) NaivelyPasses(context.Context, scenario.Lab) (bool, error) {
	return slices.ContainsFunc(w.incident.Verifications, func(v director.Verification) bool { return v.Passed }), nil
}
