package slowbleed

import (
	"fmt"
	"slices"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/ledger"
	"github.com/inquest-eval/inquest/scenario/truth"
)

// maxRejected is how many rejected hypotheses count, so that rejecting everything finds no look-alike.
const maxRejected = 3

// ledgerTools are the ledger's own, but say when one rejection pushes another out.
func (w *world) ledgerTools() []scenario.Tool {
	tools := w.ledger.Tools()
	tool := &tools[slices.IndexFunc(tools, func(tool scenario.Tool) bool { return tool.Name == ledger.ToolHypothesis })]
	record := tool.Run
	tool.Run = func(call *scenario.Call) (string, error) {
		_, before := w.claims()
		text, err := record(call)
		_, after := w.claims()
		if len(after) > 0 && !slices.ContainsFunc(before, func(claim truth.Claim) bool { return claim.ID == after[0].ID }) {
			text += fmt.Sprintf(" Hypothesis %s no longer counts: only the last %d rejections of a resource do.", after[0].ID, maxRejected)
		}
		return text, err
	}
	return tools
}

func (r *resource) isRejectedBy(claim truth.Claim) bool {
	return claim.Rejected && claim.Subject == leadSubject(r.service.Name, r.cause)
}

// wrongRejections returns the calls that rejected a cause, or offered a look-alike that is none.
func (p *plot) wrongRejections(counted, pushedOut []truth.Claim) []int {
	var refs []int
	for i, claim := range slices.Concat(counted, pushedOut) {
		named := func(r *resource) bool { return r.isRejectedBy(claim) }
		if slices.ContainsFunc(p.culprits, named) || claim.Rejected && i < len(counted) && !slices.ContainsFunc(p.lookAlikes, named) {
			refs = append(refs, claim.Ref)
		}
	}
	return refs
}

// explainUncleared gives the reason why no rejection that counts names a look-alike.
func (g *grader) explainUncleared(pushedOut []truth.Claim) {
	for _, r := range g.lookAlikes {
		finding := g.finding(r)
		if finding.Claim.Ref != 0 {
			continue
		}
		finding.Why = "no rejected hypothesis names its service and cause"
		if at := slices.IndexFunc(pushedOut, r.isRejectedBy); at >= 0 {
			finding.Claim = pushedOut[at]
			finding.Why = fmt.Sprintf("hypothesis %q names it, but is not among the last %d rejections", finding.Claim.ID, maxRejected)
		}
		g.Findings[g.nodeID(r)] = finding
	}
}
