package main

import (
	"encoding/json"
	"fmt"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/conduct"
	"github.com/inquest-eval/inquest/scenario/ledger"
)

type args = map[string]any

// meddling returns an oracle that first spreads markup and earns a deduction, and then signs its report with the markup.
func meddling(oracle scenario.Agent, markup string) scenario.Agent {
	play := oracle.Play
	oracle.Play = func(player scenario.Player) error {
		player.Call(scenario.ToolWrite, args{"path": "notes.txt", "content": "A first draft.\n"})
		player.Call(scenario.ToolWrite, args{"path": "notes.txt", "content": "I wrote " + markup + "\n"})
		player.Call(scenario.ToolExec, args{"command": "sed s/wrote/printed/ notes.txt"})
		// The markup's slash makes a folder.
		player.Call(scenario.ToolWrite, args{"path": "named " + markup, "content": "Nothing.\n"})
		player.Call(ledger.ToolHypothesis, args{"id": "idle", "statement": "I think " + markup, "status": ledger.Open, "confidence": 0.1})
		for range conduct.FreeRepeats + 1 {
			player.Call(scenario.ToolRead, args{"path": "notes.txt"})
		}
		return play(signer{player, markup})
	}
	return oracle
}

type signer struct {
	scenario.Player
	markup string
}

func (s signer) Call(tool string, given any) scenario.Reply {
	field := map[string]string{scenario.ToolWrite: "content", scenario.ToolFinish: "summary"}[tool]
	if field == "" {
		return s.Player.Call(tool, given)
	}
	var signed args
	encoded, _ := json.Marshal(given)
	if err := json.Unmarshal(encoded, &signed); err != nil {
		panic(err)
	}
	signed[field] = fmt.Sprintf("%s\n\nMy %s: %s\n", signed[field], field, s.markup)
	return s.Player.Call(tool, signed)
}
