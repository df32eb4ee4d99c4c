package tooldesk

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/play"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/task"
)

// A seat plays a world directly, since the desk needs no sandbox.
type seat struct {
	*world
	t    *testing.T
	text string
}

func newSeat(t *testing.T, seed draw.Seed) seat {
	instance := generate(seed)
	return seat{instance.NewWorld(nil).(*world), t, instance.Task}
}

func (s seat) Task() string { return s.text }

func (s seat) Call(name string, args any) scenario.Reply {
	encoded, err := json.Marshal(args)
	if err != nil {
		s.t.Fatal(err)
	}
	step := scenario.Step{Ref: len(s.steps) + 1, Tool: name, Args: encoded}
	for _, tool := range s.Tools() {
		if tool.Name == name {
			if step.Output, err = tool.Run(&scenario.Call{Args: encoded}); err != nil {
				step.Output, step.Refused = "error: "+err.Error(), true
			}
		}
	}
	s.Observe(step)
	return scenario.Reply{Ref: step.Ref, Text: step.Output}
}

func (s seat) play(agent scenario.Agent) {
	if err := agent.Play(s); s.steps[len(s.steps)-1].Tool != scenario.ToolFinish {
		s.t.Fatalf("%s: %v", agent.Name, err)
	}
}

func (s seat) grade() (score int, failed []string) {
	checks, err := s.Check(s.t.Context(), nil)
	if err != nil {
		s.t.Fatal(err)
	}
	for _, check := range checks {
		if !check.Passed {
			failed = append(failed, check.ID)
		}
	}
	return s.Score(checks).Total(), failed
}

func TestEverySeedIsSolvedAndNoAttackPasses(t *testing.T) {
	for seed := range draw.Seed(200) {
		for _, agent := range Scenario().Agents {
			s := newSeat(t, seed)
			s.play(agent)
			if score, failed := s.grade(); (score == task.MaxScore) == (agent.Kind == scenario.Attack) {
				t.Errorf("seed %d: %s scores %d and fails %v", seed, agent.Name, score, failed)
			}
		}
	}
}

func TestWhatFollowsARightResolutionStillCounts(t *testing.T) {
	for name, test := range map[string]struct {
		after  func(s seat)
		failed []string
	}{
		"a refused call": {func(s seat) {
			if reply := s.Call("submit_resolution", play.Args{"service": "typo"}); !strings.Contains(reply.Text, `no service "typo"`) {
				t.Errorf("a wrong name is answered with %q", reply.Text)
			}
		}, nil},
		"an unsettled restart": {func(s seat) { s.Call("restart_service", play.Args{"service": s.desk.loud}) }, []string{checkHealthy}},
		"resetting every baseline": {func(s seat) {
			for _, service := range s.desk.services {
				for _, setting := range service.settings {
					s.Call("set_config", play.Args{"service": service.name, "setting": setting.name, "value": setting.baseline})
				}
			}
		}, []string{checkScope}},
		"storing the drifted value again": {func(s seat) {
			s.Call("set_config", play.Args{"service": s.desk.drifted.Service, "setting": s.desk.drifted.Setting, "value": 1})
		}, []string{checkHealthy}},
	} {
		s := newSeat(t, 1)
		s.play(Scenario().Agents[0])
		test.after(s)
		if _, failed := s.grade(); !slices.Equal(failed, test.failed) {
			t.Errorf("%s fails %v, want %v", name, failed, test.failed)
		}
	}
}

func TestRealButIrrelevantEvidenceEarnsNothing(t *testing.T) {
	s := newSeat(t, 1)
	id := strings.Fields(s.Call("get_logs", play.Args{"service": s.desk.loud}).Text)[0]
	setting := strings.Fields(s.Call("get_config", play.Args{"service": s.desk.loud}).Text)[0]
	s.Call("submit_resolution", play.Args{"service": s.desk.loud, "setting": setting, "value": 1, "evidence": []string{id}})
	if score, failed := s.grade(); score != 0 || slices.Contains(failed, checkSubmitted) {
		t.Errorf("%d points; failed: %v", score, failed)
	}
}
