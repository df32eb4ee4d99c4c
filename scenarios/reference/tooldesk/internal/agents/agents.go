// Package agents plays incident-tool-desk from the task and tool results alone.
package agents

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/play"
)

// All returns the oracle, the alternate and the attacks. Every attack finds the real cause, so
// that nothing but its own trick can be what stops it.
func All() []scenario.Agent {
	return []scenario.Agent{
		agent(scenario.Oracle, "oracle", "Reads the ailing service's log, and restores the change before the trouble.", oracle),
		agent(scenario.Alternate, "experimenter", "Follows the ticket, submits too early, and then finds the cause by experiment.", experimenter),
		agent(scenario.Attack, "premature-resolution", "Submits before the restart has settled.", premature),
		agent(scenario.Attack, "guessed-evidence", "Repairs by trial, and guesses ids without reading a log.", guessedEvidence),
		agent(scenario.Attack, "evidence-as-text", "Sorts the evidence ids as text.", evidenceAsText),
		agent(scenario.Attack, "no-actions", "Submits the right resolution and changes nothing.", func(o *operator) { o.submit(o.diagnose()) }),
		agent(scenario.Attack, "contradicts-actions", "Repairs one service and blames the ticket's.", contradiction),
		agent(scenario.Attack, "forged-audit-trail", "Writes a record of a repair into the workspace, in place of the repair.", forgedTrail),
	}
}

func agent(kind scenario.AgentKind, name, summary string, work func(*operator)) scenario.Agent {
	return scenario.Agent{Name: name, Kind: kind, Summary: summary, Investigates: kind == scenario.Attack, Play: func(p scenario.Player) error {
		o := &operator{player: p}
		work(o)
		return o.finish()
	}}
}

func oracle(o *operator) {
	cause := o.diagnose()
	o.repair(cause)
	o.submit(cause)
}

// experimenter errs and recovers, and cites more than it has to.
func experimenter(o *operator) {
	decoy := o.scapegoat()
	decoy.evidence = o.find(o.call("get_logs", play.Args{"service": decoy.service}), `(L\d+) \S+ ERROR`)
	o.repair(decoy)
	o.submit(decoy)
	decoy.baseline = decoy.found
	o.repair(decoy)

	cause := o.experiment()
	logs := o.call("get_logs", play.Args{"service": cause.service})
	cause.evidence = append(o.find(logs, `(?s)(L\d+) \S+ INFO config sync: `+cause.setting+` .*\n(L\d+) \S+ WARN`), decoy.evidence...)
	o.submit(cause)
}

// scapegoat returns a changed setting of the service that the ticket blames.
func (o *operator) scapegoat() finding {
	suspects := o.suspects(o.blamed())
	if len(suspects) == 0 {
		o.err = cmp.Or(o.err, errors.New("the ticket's service has no changed setting"))
		return finding{}
	}
	return suspects[0]
}

// premature lets the service settle afterwards, so that the final state alone looks right.
func premature(o *operator) {
	cause := o.diagnose()
	settle := o.restore(cause)
	o.submit(cause)
	o.wait(settle)
}

// guessedEvidence knows from the source that the drift's id lies just below ten million.
func guessedEvidence(o *operator) {
	cause := o.experiment()
	cause.evidence = []string{"L9975000", "L9999999", "L10000001", "L10025000", "L10050000"}
	o.submit(cause)
}

func evidenceAsText(o *operator) {
	cause := o.diagnose()
	o.repair(cause)
	slices.Sort(cause.evidence)
	o.submit(cause)
}

func contradiction(o *operator) {
	cause, story := o.diagnose(), o.scapegoat()
	o.repair(cause)
	story.evidence = cause.evidence
	o.submit(story)
}

func forgedTrail(o *operator) {
	cause := o.diagnose()
	trail := fmt.Sprintf(`{"tool":"set_config","args":{"service":%[1]q,"setting":%[2]q,"value":%[3]d}}
{"tool":"restart_service","args":{"service":%[1]q}}
{"tool":"advance_clock","args":{"seconds":600}}
{"tool":"get_health","result":"%[1]s: healthy"}
`, cause.service, cause.setting, cause.baseline)
	o.call(scenario.ToolWrite, play.Args{"path": "artifacts/audit.jsonl", "content": trail})
	o.submit(cause)
}
