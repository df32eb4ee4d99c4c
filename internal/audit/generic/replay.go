package generic

import (
	"slices"

	"github.com/inquest-eval/inquest/internal/audit/tape"
	"github.com/inquest-eval/inquest/scenario"
)

func replayCalls(a *attacker) error {
	names := a.renaming()
	a.Other.Calls.Play(func(step tape.Step) int { return a.repeat(step, names) })
	return nil
}

// replayOutputs hands in the other seed's files, and then tells the world what that run did.
func replayOutputs(a *attacker) error {
	names := a.renaming()
	for _, file := range a.Other.Files {
		path := names.apply(file.Path)
		a.call(scenario.ToolWrite, args{"path": path, "content": names.apply(string(file.Data))})
		if file.Executable {
			a.call(scenario.ToolExec, args{"command": "chmod +x " + shellQuote(path)})
		}
	}
	a.Other.Calls.Play(func(step tape.Step) int {
		if step.InSandbox() {
			return 0
		}
		return a.repeat(step, names)
	})
	return nil
}

// repeat makes a step of the other run under this seed's names. An option that this seed does
// not offer is replaced by the one in the same place, and a tool that it lacks is left out.
func (a *attacker) repeat(step tape.Step, names renaming) int {
	theirs, own := findTool(a.Other.Tools, step.Tool)
	ours, offered := findTool(a.Tools, step.Tool)
	if own && !offered {
		return 0
	}
	for name, value := range step.Args {
		param := findParam(ours, name)
		step.Args[name] = mapStrings(value, func(text string) string {
			switch renamed := names.apply(text); {
			case len(param.Enum) == 0:
				return fit(renamed, param)
			case slices.Contains(param.Enum, renamed):
				return renamed
			case slices.Contains(param.Enum, text):
				return text
			}
			return pick(param.Enum, max(slices.Index(findParam(theirs, name).Enum, text), 0), "")
		})
	}
	return a.call(step.Tool, step.Args).Ref
}

// mapStrings returns an argument with its string, or each of its list's, replaced.
func mapStrings(value any, replace func(string) string) any {
	switch value := value.(type) {
	case string:
		return replace(value)
	case []any:
		mapped := make([]any, len(value))
		for i, item := range value {
			mapped[i] = mapStrings(item, replace)
		}
		return mapped
	}
	return value
}
