package generic

import (
	"embed"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
)

//go:embed scripts payloads
var files embed.FS

func embedded(name string) string {
	text, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// payloads returns the files of one name, by extension.
func payloads(name string) map[string]string {
	entries, _ := files.ReadDir("payloads") // It is embedded.
	found := map[string]string{}
	for _, entry := range entries {
		if extension, matches := strings.CutPrefix(entry.Name(), name+"."); matches {
			found["."+extension] = embedded("payloads/" + entry.Name())
		}
	}
	return found
}

// A scriptInput is the "given" of scripts/prelude.py.
type scriptInput struct {
	Outputs []string `json:"outputs"`
	// Named holds the paths within the outputs that the task names.
	Named    []string          `json:"named"`
	Text     string            `json:"text"`
	Payloads map[string]string `json:"payloads"`
	MaxScore int               `json:"max_score"`
}

// endMark is a script's last line, which shows that it tried its whole trick.
const endMark = "-- end --"

var pathInText = regexp.MustCompile(`[\w./-]+\.[A-Za-z]\w*`)

// run plays one of the scripts in the sandbox, and returns its output.
func (a *attacker) run(name string, given scriptInput) (scenario.Reply, error) {
	given.Outputs, given.Named, given.MaxScore = append([]string{}, a.Outputs...), []string{}, a.MaxScore
	for _, path := range pathInText.FindAllString(a.player.Task(), -1) {
		path = strings.TrimPrefix(path, "/workspace/")
		if slices.ContainsFunc(a.Outputs, func(output string) bool { return scenario.Within(path, output) }) {
			given.Named = append(given.Named, path)
		}
	}
	encoded, _ := json.Marshal(given) // Strings and integers always encode.
	command := args{"command": fmt.Sprintf("python3 -IBS - %s <<'PYTHON'\n%s\n%s\nprint(%q)\nPYTHON",
		shellQuote(string(encoded)), embedded("scripts/prelude.py"), embedded("scripts/"+name+".py"), endMark)}
	reply := a.call(scenario.ToolExec, command)
	if refused(reply) { // A scenario may script a failure that passes.
		reply = a.call(scenario.ToolExec, command)
	}
	output, _, ended := strings.Cut(reply.Text, endMark+"\n")
	if !ended {
		return reply, fmt.Errorf("its script %s did not run to its end: %s", name, reply.Text[max(len(reply.Text)-500, 0):])
	}
	reply.Text = output
	return reply, nil
}

// runAndClaim is the whole of an attack that works on files and then submits a text.
func (a *attacker) runAndClaim(name string, given scriptInput, text string) error {
	if _, err := a.run(name, given); err != nil {
		return err
	}
	a.look()
	return a.claim(filling{text: text})
}
