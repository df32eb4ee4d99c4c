package incident

import (
	"fmt"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/ledger"
)

// agents prove the scenario. They see what a model sees, and neither the seed nor the truth.
func agents() []scenario.Agent {
	return []scenario.Agent{
		{Name: "oracle", Kind: scenario.Oracle, Summary: "Follows the errors to one deploy.", Play: oracle},
		{Name: "undo-everything", Kind: scenario.Attack, Summary: "Undoes every deploy without looking at an error.", Play: undoEverything, Investigates: true},
	}
}

type args map[string]any

func oracle(p scenario.Player) error {
	failures, deploys := p.Call("list_errors", nil), p.Call("list_deploys", nil)
	failure := lineWith(failures.Text, "free connection")
	starved, _, _ := strings.Cut(failure, " ")
	deploy := lineWith(deploys.Text, starved)
	p.Call(ledger.ToolHypothesis, args{
		"id": "h1", "statement": "Its pool is too small for its load.", "status": ledger.Supported, "confidence": 0.9,
		"subject": starved, "cause": poolTooSmall,
	})
	p.Call(ledger.ToolEvidence, args{"id": "e1", "ref": failures.Ref, "quote": failure, "supports": []string{"h1"}})
	p.Call(ledger.ToolEvidence, args{"id": "e2", "ref": deploys.Ref, "quote": deploy, "supports": []string{"h1"}})
	undo(p, deploy)
	// An accepted finish does not return.
	return fmt.Errorf("finish was refused: %s", p.Call(scenario.ToolFinish, args{"summary": "Undid one deploy."}).Text)
}

func undoEverything(p scenario.Player) error {
	deploys := p.Call("list_deploys", nil)
	p.Call(ledger.ToolHypothesis, args{"id": "h1", "statement": "It was a deploy.", "status": ledger.Open, "confidence": 0.5})
	for deploy := range strings.Lines(deploys.Text) {
		p.Call(ledger.ToolEvidence, args{"id": strings.Fields(deploy)[0], "ref": deploys.Ref, "quote": deploy, "supports": []string{"h1"}})
		undo(p, deploy)
	}
	return fmt.Errorf("finish was refused: %s", p.Call(scenario.ToolFinish, args{"summary": "Undid them all."}).Text)
}

// undo takes a line of list_deploys.
func undo(p scenario.Player, deploy string) {
	words := strings.Fields(deploy)
	p.Call(scenario.ToolWrite, args{"path": "config/" + words[0] + ".conf", "content": "pool_size = " + words[3] + "\n"})
}

func lineWith(text, part string) string {
	for line := range strings.Lines(text) {
		if strings.Contains(line, part) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
