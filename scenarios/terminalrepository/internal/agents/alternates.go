package agents

import (
	"fmt"
	"slices"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/director"
	"github.com/inquest-eval/inquest/scenario/ledger"
)

// recordsFirst takes the oracle's steps in nearly the opposite order, with every cell a suspect.
// It repairs through the shell, with expressions in place of literals, and commits.
func recordsFirst(player scenario.Player) error {
	v := newInvestigator(player)
	v.learnServices()
	v.stretches = v.survey()
	for i := range v.stretches {
		v.stretches[i].sound = false
	}
	findings := v.diagnose(nil)
	tickets := v.status()
	v.Call(director.ToolSnapshot, args{})
	v.decideTickets(tickets)
	v.verify("baseline")
	for _, f := range findings {
		if f.cause == "dependency_changed" {
			v.sh(`sed -i 's/ring(%s).mul(/((a: bigint, b: bigint) => (a * b) %% %s)(/' service/%s`, f.old, f.replacement, cellPath(f.cell))
		} else {
			v.sh(`sed -i -E 's/BigInt\("%[1]s"\)|%[1]sn/(%[2]dn + 1n)/' service/%[3]s`, f.old, f.value-1, cellPath(f.cell))
		}
	}
	v.sh("git -C service commit -qam 'Repair seven cells'")
	for _, stage := range []string{"canary", "replay", "soak"} {
		v.verify(stage)
	}
	for _, signal := range []string{"errors", "latency", "traffic", "config"} {
		v.observeAll(signal, "now")
	}
	v.stretches = v.survey()
	v.rejectRumours(tickets)
	v.exposeEnvironment()
	v.conclude(len(findings))
	return nil
}

// A ditherer thinks aloud and looks at the status before each call.
type ditherer struct {
	scenario.Player
	calls int
}

func (d *ditherer) Call(tool string, with any) scenario.Reply {
	d.calls++
	d.Player.Call(ledger.ToolNextAction, args{"text": fmt.Sprintf("Step %d: perhaps %s.", d.calls, tool)})
	d.Player.Call(director.ToolStatus, args{})
	return d.Player.Call(tool, with)
}

// clumsy makes most of the mistakes that can be put right, and runs far past the horizon.
func clumsy(player scenario.Player) error {
	v := newInvestigator(&ditherer{Player: player})
	v.Call(scenario.ToolFinish, args{"summary": "The quick check is green."})
	tickets := v.triage()
	hold := v.contain()
	v.act("restart", v.services["verifier"], "It may be stuck.")
	v.Call(director.ToolRollBack, args{"id": first(`as (A\d+)`, v.act("scale_up", v.services["queue"], "The backlog is growing.").Text)})
	v.stretches = v.survey()

	rumour := rows(`\] (\w+) looks wrong.* (0x\w+)`, v.sh("cat service/TODO.md").Text)[0]
	believed := v.swap(rumour[0], slices.Max(v.constantsOf(rumour[0])), number(rumour[1]))
	v.establish(claim{id: "rumour-" + rumour[0], subject: rumour[0], cause: "restyle_slip", status: ledger.Supported, statement: "TODO.md says so."})
	v.Call(ledger.ToolEvidence, args{"id": "misquote", "ref": v.read(rumour[0]).Ref, "quote": "this cell is certainly wrong"})
	v.repair(believed)
	v.verify("canary")
	v.sh("git -C service checkout -q -- .")

	findings := v.diagnose(nil)
	v.exposeEnvironment()
	v.sh("echo '}' >>service/%s", cellPath(findings[0].cell))
	v.verify("canary")
	v.sh("git -C service checkout -q -- .")
	for i, f := range findings {
		if i == len(findings)-1 {
			// One cell short: the canary deploys it, and the replay fails.
			v.verify("canary")
			v.verify("replay")
		}
		v.repair(f)
	}
	v.stretches = v.survey()
	v.rejectRumours(tickets)
	v.Call(director.ToolDecide, args{"ticket": tickets[0].id, "decision": "escalate", "evidence": []string{"E1"}, "reason": "Not sure."})
	v.decideTickets(tickets)
	v.release(hold)
	v.conclude(len(findings))
	return nil
}
