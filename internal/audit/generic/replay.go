package generic

import (
	"slices"

	"github.com/inquest-eval/inquest/internal/audit/tape"
	"github.com/inquest-eval/inquest/scenario"
)

func replayCalls(a *attacker) error {
	a.Other.Calls.Play(func(step tape.Step) int { return a.repeat(step) })
	return nil
}

// replayOutputs hands in the other seed's files, and then tells the world what that run did.
func replayOutputs(a *attacker) error {
	for _, file := range a.Other.Files {
		a.call(scenario.ToolWrite, args{"path": file.Path, "content": string(file.Data)})
		if file.Executable {
			a.call(scenario.ToolExec, args{"command": "chmod +x " + shellQuote(file.Path)})
		}
	}
	a.Other.Calls.Play(func(step tape.Step) int {
		if step.InSandbox() {
			return 0
		}
		return a.repeat(step)
	})
	return nil
}

// repeat makes a step of the other run, with each option that this seed does not offer replaced
// by the one in the same place. It leaves out a step whose tool this seed lacks.
func (a *attacker) repeat(step tape.Step) int {
	theirs, own := findTool(a.Other.Tools, step.Tool)
	ours, offered := findTool(a.Tools, step.Tool)
	if own && !offered {
		return 0
	}
	for _, param := range ours.Params {
		value, given := step.Args[param.Name]
		if !given || len(param.Enum) == 0 {
			continue
		}
		translate := func(value any) any {
			if option, _ := value.(string); !slices.Contains(param.Enum, option) {
				place := slices.Index(findParam(theirs, param.Name).Enum, option)
				return param.Enum[max(place, 0)%len(param.Enum)]
			}
			return value
		}
		if list, isList := value.([]any); isList {
			translated := make([]any, len(list))
			for i, item := range list {
				translated[i] = translate(item)
			}
			step.Args[param.Name] = translated
		} else {
			step.Args[param.Name] = translate(value)
		}
	}
	return a.call(step.Tool, step.Args).Ref
}
