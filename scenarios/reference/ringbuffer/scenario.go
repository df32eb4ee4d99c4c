// Package ringbuffer is slot-ring-buffer, which shows that a few fixed sequences are no test of a
// state machine.
package ringbuffer

import (
	"embed"
	"fmt"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/program"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/task"
	"github.com/inquest-eval/inquest/scenarios/reference/ringbuffer/internal/agents"
)

//go:embed templates
var templates embed.FS

const sessionsPerCheck = 4

// Scenario returns slot-ring-buffer.
func Scenario() scenario.Scenario {
	return task.Define(scenario.Scenario{
		Name:    "slot-ring-buffer",
		Version: "1.0.0",
		Summary: "Implement a fixed ring with one producer and two independent consumers",
		Agents:  agents.All(),
		Portable: scenario.Portable{
			Calls:   "they write a correct program, and the specification is the same for every seed but for its names.",
			Outputs: "a correct program is the whole task, and the hidden inputs are drawn afresh for each seed.",
		},
		Thresholds: []scenario.Threshold{program.TimeThreshold, {
			Name: "Call sequences that must match the model exactly", Value: fmt.Sprintf("all: %d for each check", sessionsPerCheck),
			Why: "Each sequence is built to reach its check's rule, so one is enough to catch a fault. The others vary the capacity, from 1 up.",
		}},
	}, generate)
}

var hiddenChecks = []struct {
	task.Criterion
	script func(*session)
}{
	{task.Criterion{Check: "both-read-in-order", Points: 10, Title: "Both consumers get every packet in order"}, inStep},
	{task.Criterion{Check: "full-ring-drops", Points: 10, Title: "A full ring drops the incoming packet"}, overflowing},
	{task.Criterion{Check: "empty-reads-uncounted", Points: 10, Title: "Only successful reads are counted"}, polling},
	{task.Criterion{Check: "slower-reader-frees", Points: 15, Title: "A slot is free only when both have read it"}, lagging},
	{task.Criterion{Check: "opaque-seq", Points: 15, Title: "Any seq is accepted and handed back"}, wrapping},
	{task.Criterion{Check: "random-interleavings", Points: 40, Title: "Random interleavings match the model"}, interleaved},
}

func generate(seed draw.Seed) *scenario.Instance {
	stream := seed.Stream("slot-ring-buffer")
	consumers := [2]string(draw.Shuffled(stream, []string{
		"archiver", "auditor", "decoder", "indexer", "mirror", "monitor", "recorder", "relay", "sampler", "scanner", "uplink", "viewer",
	}))
	names := struct{ Module, First, Second string }{"ring_" + task.Codenames(stream, 1)[0], consumers[0], consumers[1]}
	render := func(name string) []byte { return task.Render(templates, "templates/"+name, names) }
	exam := program.Exam{Module: names.Module, Starter: render("starter.py"), Adapter: render("adapter.py")}
	for _, check := range hiddenChecks {
		group, hidden := program.Group{Criterion: check.Criterion}, stream.Fork(check.Check)
		for size := range sessionsPerCheck {
			group.Cases = append(group.Cases, record(hidden, consumers, hidden.Between(1+size*size, 1+4*size*size), check.script))
		}
		exam.Hidden = append(exam.Hidden, group)
	}
	// The naive sequences are the same for every seed, and keep both consumers in step.
	fixed := draw.Seed(0).Stream("fixed sequences")
	for _, script := range []func(*session){inStep, overflowing, polling} {
		exam.Naive = append(exam.Naive, record(fixed, consumers, 3, script))
	}
	return exam.Instance(render("task.md"), scenario.File{Path: "check.py", Data: render("check.py")})
}
