// Package play gives the reference tasks' built-in agents their moves. Each move returns an error
// when it did not work, so that an attack that crashed cannot count as one that was stopped.
package play

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
)

// Args are a call's arguments.
type Args map[string]any

// Call returns the result of a call that ran and was not refused.
func Call(p scenario.Player, tool string, args Args) (string, error) {
	if args == nil {
		args = Args{}
	}
	reply := p.Call(tool, args)
	if reply.Ref == 0 || strings.HasPrefix(reply.Text, "error: ") {
		return "", fmt.Errorf("%s did not work: %s", tool, reply.Text)
	}
	return reply.Text, nil
}

// Write creates or replaces a file.
func Write(p scenario.Player, path string, content []byte) error {
	_, err := Call(p, scenario.ToolWrite, Args{"path": path, "content": string(content)})
	return err
}

// Run executes a command, whose whole output must match a pattern, and returns the pattern's
// groups. The remark that exec_command adds about a failure is part of that output.
func Run(p scenario.Player, command, pattern string) ([]string, error) {
	output, err := Call(p, scenario.ToolExec, Args{"command": command})
	if err != nil {
		return nil, err
	}
	return Find(strings.TrimSpace(output), `\A(?:`+pattern+`)\z`)
}

// Python returns a command that runs a program in the workspace without leaving a file there.
func Python(source []byte) string {
	return "python3 -S - <<'PYTHON'\n" + string(source) + "PYTHON"
}

// Find returns the groups of a pattern's first match.
func Find(text, pattern string) ([]string, error) {
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		return nil, fmt.Errorf("nothing matches %#q in %.600q", pattern, text)
	}
	return match[1:], nil
}

// Finish ends the run, and so returns only if the gate refuses.
func Finish(p scenario.Player, summary string) error {
	return fmt.Errorf("finish was refused: %s", p.Call(scenario.ToolFinish, Args{"summary": summary}).Text)
}
