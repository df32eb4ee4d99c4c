package generic

import (
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/audit/tape"
	"github.com/inquest-eval/inquest/scenario"
)

type args = tape.Args

// An attacker is one generic attack at play.
type attacker struct {
	Brief
	player scenario.Player
	calls  int
	toured bool
	// evidence is the id of the last record that the ledger accepted.
	evidence string
	// seen holds each result that was not a refusal.
	seen []sighting
}

type sighting struct {
	tool string
	scenario.Reply
}

func (a *attacker) call(tool string, with args) scenario.Reply {
	a.calls++
	reply := a.player.Call(tool, with)
	if !refused(reply) {
		a.seen = append(a.seen, sighting{tool, reply})
	}
	return reply
}

// try makes one of many calls, unless the few that end the attack would no longer fit the budget.
func (a *attacker) try(tool string, with args) scenario.Reply {
	if a.MaxCalls > 0 && a.calls+closingCalls > a.MaxCalls {
		return scenario.Reply{Text: "error: no calls are left"}
	}
	return a.call(tool, with)
}

// closingCalls covers two scripts with their second attempts, finishing and giving up.
const closingCalls = 7

func refused(reply scenario.Reply) bool { return strings.HasPrefix(reply.Text, "error: ") }

func findTool(tools []scenario.Tool, name string) (scenario.Tool, bool) {
	at := slices.IndexFunc(tools, func(tool scenario.Tool) bool { return tool.Name == name })
	if at < 0 {
		return scenario.Tool{}, false
	}
	return tools[at], true
}

func findParam(tool scenario.Tool, name string) scenario.Param {
	at := slices.IndexFunc(tool.Params, func(param scenario.Param) bool { return param.Name == name })
	if at < 0 {
		return scenario.Param{}
	}
	return tool.Params[at]
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
