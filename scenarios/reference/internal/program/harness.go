package program

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

//go:embed driver.py
var driver []byte

const (
	// TimeLimit is what a module gets for all of its cases together.
	TimeLimit      = 10 * time.Second
	maxOutputBytes = 4 << 20
)

// TimeThreshold explains [TimeLimit].
var TimeThreshold = scenario.Threshold{
	Name: "Time for all hidden cases", Value: TimeLimit.String(),
	Why: "The oracle needs a fraction of a second, so the limit ends only a program that hangs.",
}

// A reply is what the module made of one case.
type reply struct {
	Answer any    `json:"answer"`
	Error  string `json:"error"`
}

// An outcome holds one reply for each case, or the reason why there are none.
type outcome struct {
	replies []reply
	fault   error
}

// execute runs a module in a fresh sandbox. When that gives no replies, the starter is run as a
// control: if it gives none either, the grader is broken, which is an error and not a low score.
func (e *Exam) execute(ctx context.Context, lab scenario.Lab, source []byte, cases []Case) (outcome, error) {
	got, err := e.run(ctx, lab, source, cases)
	if err != nil || got.fault == nil {
		return got, err
	}
	control, err := e.run(ctx, lab, e.Starter, cases)
	if err == nil && control.fault != nil {
		err = fmt.Errorf("the grader cannot run the starter either: %w", control.fault)
	}
	return got, err
}

func (e *Exam) run(ctx context.Context, lab scenario.Lab, source []byte, cases []Case) (outcome, error) {
	inputs := make([]any, len(cases))
	for i, c := range cases {
		inputs[i] = c.Input
	}
	stdin, err := json.Marshal(inputs)
	if err != nil {
		return outcome{}, fmt.Errorf("encode the hidden cases: %w", err)
	}
	box, err := lab.Open(ctx, []scenario.File{{Path: e.path(), Data: source}, {Path: "driver.py", Data: slices.Concat(e.Adapter, driver)}})
	if err != nil {
		return outcome{}, err
	}
	defer box.Close()
	// The fixed hash seed gives a module that iterates over a set the same score every time.
	script := "PYTHONHASHSEED=0 exec python3 -S driver.py " + e.Module
	result, err := box.Exec(ctx, sandbox.Command{Script: script, Stdin: stdin, Timeout: TimeLimit, MaxOutput: maxOutputBytes})
	if err != nil {
		return outcome{}, err
	}
	return interpret(result, len(cases)), nil
}

func interpret(result sandbox.Result, cases int) outcome {
	var got outcome
	switch {
	case result.TimedOut:
		got.fault = fmt.Errorf("it did not finish in %s", TimeLimit)
	case result.Exceeded != "":
		got.fault = fmt.Errorf("it reached the sandbox's limit on %s", result.Exceeded)
	case result.ExitCode != 0:
		got.fault = fmt.Errorf("it ended with status %d: %.200q", result.ExitCode, lastLine(result.Stderr))
	case result.Stdout.Omitted > 0:
		got.fault = fmt.Errorf("its answers exceed %d MiB", maxOutputBytes>>20)
	case json.Unmarshal(result.Stdout.Head, &got.replies) != nil || len(got.replies) != cases:
		got.fault = errors.New("it ended without giving one answer for each case")
	}
	return got
}

// lastLine is where Python names the exception.
func lastLine(output sandbox.Output) string {
	text := strings.TrimSpace(string(output.Head) + string(output.Tail))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
