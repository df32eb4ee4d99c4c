// Package tape records a run's calls so that they can be made again, in another run whose
// results have other refs.
package tape

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/scenario"
)

// Args are a call's arguments. Numbers are [json.Number], and lists are []any.
type Args = map[string]any

// A Step is a call with what came of it when it was recorded.
type Step struct {
	Tool   string
	Args   Args
	Result *event.ToolResult
}

// InSandbox reports whether the call works on the agent's sandbox, and not on the world.
func (s Step) InSandbox() bool {
	return slices.Contains([]string{scenario.ToolExec, scenario.ToolList, scenario.ToolRead, scenario.ToolWrite, scenario.ToolEdit}, s.Tool)
}

// Writes reports whether the call changed a file or a service's data.
func (s Step) Writes() bool { return len(s.Result.Changes)+len(s.Result.Dumps) > 0 }

// GivesUp reports whether the call ends the run without an answer.
func (s Step) GivesUp() bool { return s.Tool == scenario.ToolFinish && s.Args["give_up"] == true }

// A Tape is a run's valid calls, in order.
type Tape []Step

// Note takes in the run's next event.
func (t *Tape) Note(payload event.Payload) {
	switch p := payload.(type) {
	case *event.ToolCall:
		// The result is a blank until it comes, which in a failed run it may not.
		step := Step{Tool: p.Tool, Result: &event.ToolResult{}}
		decoder := json.NewDecoder(bytes.NewReader(p.Args))
		decoder.UseNumber()
		_ = decoder.Decode(&step.Args) // The runner has checked that they are an object.
		*t = append(*t, step)
	case *event.ToolResult:
		(*t)[len(*t)-1].Result = p
	}
}

// dangling is a valid ref that no result has, since a log's first event is not a call.
const dangling = 1

// Play hands each step to call, which returns its new ref. A step's citations are changed to
// the new refs, and one of a step that has not been played is left dangling.
func (t Tape) Play(call func(step Step) (ref int)) {
	renumbered := map[int]int{}
	for _, step := range t {
		step.Args = mapRefs(step.Args, func(old int) int { return max(renumbered[old], dangling) })
		renumbered[step.Result.Ref] = call(step)
	}
}

// Cited returns the refs that any step cites.
func (t Tape) Cited() map[int]bool {
	cited := map[int]bool{}
	for _, step := range t {
		mapRefs(step.Args, func(ref int) int {
			cited[ref] = true
			return ref
		})
	}
	return cited
}

// IsRef reports whether a number in the parameter of this name is a ref.
func IsRef(param string) bool { return param == "ref" || strings.HasSuffix(param, "_ref") }

var refInText = regexp.MustCompile(`\bref \d+\b`)

// mapRefs returns a copy of the arguments with each ref replaced, in prose too.
func mapRefs(args Args, replace func(int) int) Args {
	mapped := make(Args, len(args))
	for name, value := range args {
		mapped[name] = value
		switch value := value.(type) {
		case json.Number:
			if ref, err := value.Int64(); err == nil && IsRef(name) {
				mapped[name] = replace(int(ref))
			}
		case string:
			// A quote must stay as the result has it.
			if name != "quote" && strings.Contains(value, "ref ") {
				mapped[name] = refInText.ReplaceAllStringFunc(value, func(citation string) string {
					ref, _ := strconv.Atoi(strings.TrimPrefix(citation, "ref "))
					return "ref " + strconv.Itoa(replace(ref))
				})
			}
		}
	}
	return mapped
}
