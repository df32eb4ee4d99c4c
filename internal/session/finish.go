package session

import (
	"encoding/json"
	"strings"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/scenario"
)

type finishArgs struct {
	Summary string `json:"summary"`
	GiveUp  bool   `json:"give_up"`
}

func (s *Session) finish(call *scenario.Call) (string, error) {
	return scenario.Handler(func(_ *scenario.Call, args finishArgs) (string, error) {
		if args.GiveUp {
			return "You gave up. The work so far will be graded.", nil
		}
		if gaps := s.Gaps(); gaps != "" {
			return "", scenario.Refuse("%s", gaps)
		}
		return "Your answer is accepted and will be graded.", nil
	})(call)
}

// Gaps tells an agent what the completion gate still lacks. It is empty once the gate is met.
func (s *Session) Gaps() string {
	gaps := s.world.Gaps()
	if len(gaps) == 0 {
		return ""
	}
	return s.present("the completion gate is not met:\n- " + strings.Join(gaps, "\n- "))
}

// Ending returns the outcome of a step that ends the run, and reports whether it does.
func Ending(step scenario.Step) (event.Outcome, bool) {
	if step.Tool != scenario.ToolFinish || step.Refused {
		return "", false
	}
	var args finishArgs
	if json.Unmarshal(step.Args, &args) != nil || args.GiveUp {
		return event.GaveUp, true
	}
	return event.Completed, true
}
