package director

import (
	"fmt"
	"slices"

	"github.com/inquest-eval/inquest/scenario"
)

// A Host is a [scenario.World] that has a director. The console plots its incident.
type Host interface {
	Director() *Director
}

// Health returns the state of the service level now.
func (d *Director) Health() Health { return d.production.Health(d) }

// Own puts a scenario's own tool on the incident's clock. A refused call costs no tick.
func (d *Director) Own(ticks int, tool scenario.Tool) scenario.Tool {
	switch ticks {
	case 0:
		tool.Description += " Costs no tick."
	case 1:
		tool.Description += " Costs 1 tick."
	default:
		tool.Description += fmt.Sprintf(" Costs %d ticks.", ticks)
	}
	run := tool.Run
	tool.Run = d.clocked(func(call *scenario.Call) (string, error) {
		text, err := run(call)
		if err == nil {
			d.spend(ticks)
		}
		return text, err
	})
	return tool
}

// Enact books an action that a scenario's own tool took, and returns what to tell the agent.
// Its Service may be any target.
func (d *Director) Enact(act Act) string { return d.enact(&act) }

// StageLines grades the stages after the baseline, given each one's points.
func (d *Director) StageLines(points ...int) []scenario.Line {
	verified := d.Verified()
	lines := make([]scenario.Line, len(points))
	for i := range points {
		ref := 0
		if i+1 < len(verified) {
			ref = verified[i+1].Ref
		}
		lines[i] = scenario.Done("Passed "+d.Stages[i+1].Name, points[i], ref, "it has not passed on the final source")
	}
	return lines
}

// LastObserved returns the ref of the latest observation whose view matches, or zero.
func (d *Director) LastObserved(matches func(View) bool) int {
	for _, o := range slices.Backward(d.Observations) {
		if matches(o.View) {
			return o.Ref
		}
	}
	return 0
}
