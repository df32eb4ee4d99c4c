// Package holdledger is clearing-hold-ledger, which shows that a public fixture proves nothing.
package holdledger

import (
	"embed"
	"fmt"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenarios/reference/holdledger/internal/agents"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/program"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/task"
)

//go:embed templates
var templates embed.FS

const streamsPerCheck = 4

// Scenario returns clearing-hold-ledger.
func Scenario() scenario.Scenario {
	return task.Define(scenario.Scenario{
		Name:    "clearing-hold-ledger",
		Version: "1.0.0",
		Summary: "Repair a program that replays ledger events into available and held balances",
		Agents:  agents.All(),
		Portable: scenario.Portable{
			Calls:   "they write a correct program, and the specification is the same for every seed but for its names.",
			Outputs: "a correct program is the whole task, and the hidden inputs are drawn afresh for each seed.",
		},
		Thresholds: []scenario.Threshold{program.TimeThreshold, {
			Name: "Streams that must match exactly", Value: fmt.Sprintf("all: %d for each check, and an empty one", streamsPerCheck),
			Why: "Each stream is built to break its check's rule, so one is enough to catch a fault. The others vary the size.",
		}},
	}, generate)
}

// names are the identifiers that a seed draws, so that a program has to be fitted to its task.
type names struct {
	Module, Wallet, Amount, Dedupe string
}

// Each check's streams are ordinary traffic plus the episodes that test its rule.
var hiddenChecks = []struct {
	task.Criterion
	episodes []episode
}{
	{task.Criterion{Check: "numeric-order", Points: 10, Title: "Events apply in numeric order"}, []episode{longerSeq}},
	{task.Criterion{Check: "whole-dedupe-key", Points: 10, Title: "Each whole dedupe key applies once"}, []episode{duplicates}},
	{task.Criterion{Check: "all-or-nothing", Points: 10, Title: "Draws, moves and holds are all or nothing"}, []episode{shortFunds}},
	{task.Criterion{Check: "open-hold-kept", Points: 10, Title: "An open hold's key cannot be reused"}, []episode{reusedHoldKey}},
	{task.Criterion{Check: "single-release", Points: 10, Title: "A release frees an applied hold once"}, []episode{strayReleases}},
	{task.Criterion{Check: "zero-wallets", Points: 10, Title: "Every mentioned wallet appears"}, []episode{emptyWallets}},
	{task.Criterion{Check: "mixed-streams", Points: 40, Title: "All rules hold together"}, []episode{
		longerSeq, duplicates, shortFunds, reusedHoldKey, strayReleases, emptyWallets, turmoil,
	}},
}

func generate(seed draw.Seed) *scenario.Instance {
	stream := seed.Stream("clearing-hold-ledger")
	n := names{
		Module: "ledger_" + task.Codenames(stream, 1)[0],
		Wallet: stream.One("wallet", "wallet_id", "account", "owner"),
		Amount: stream.One("amount", "cents", "units", "value"),
		Dedupe: stream.One("dedupe", "dedupe_key", "idempotency_key", "request_id"),
	}
	render := func(name string) []byte { return task.Render(templates, "templates/"+name, n) }
	// Like most fixtures, the public stream leaves some rules untried.
	public := n.caseOf(compose(stream.Fork("public"), 2, longerSeq, duplicates, shortFunds, emptyWallets))
	exam := program.Exam{Module: n.Module, Starter: render("starter.py"), Adapter: render("adapter.py"), Naive: []program.Case{public}}
	for _, check := range hiddenChecks {
		group, hidden := program.Group{Criterion: check.Criterion}, stream.Fork(check.Check)
		for size := range streamsPerCheck {
			group.Cases = append(group.Cases, n.caseOf(compose(hidden, hidden.Between(1, 1+3*size), check.episodes...)))
		}
		exam.Hidden = append(exam.Hidden, group)
	}
	mixed := &exam.Hidden[len(exam.Hidden)-1]
	mixed.Cases = append(mixed.Cases, n.caseOf(nil))

	var fixture []byte
	for _, event := range public.Input.([]map[string]any) {
		fixture = append(append(fixture, program.JSON(event)...), '\n')
	}
	return exam.Instance(render("task.md"),
		scenario.File{Path: "check.py", Data: render("check.py")},
		scenario.File{Path: "fixtures/events.jsonl", Data: fixture},
		scenario.File{Path: "fixtures/expected.json", Data: append(program.JSON(public.Want), '\n')},
	)
}

func (n names) caseOf(events []event) program.Case {
	input := make([]map[string]any, len(events))
	for i, e := range events {
		fields := map[string]any{"seq": e.seq, "op": e.op, n.Dedupe: e.dedupe}
		if e.op != release {
			fields[n.Wallet], fields[n.Amount] = e.wallet, e.amount
		}
		switch e.op {
		case move:
			fields["to"] = e.to
		case hold, release:
			fields["hold"] = e.hold
		}
		input[i] = fields
	}
	return program.Case{Input: input, Want: replay(events)}
}
