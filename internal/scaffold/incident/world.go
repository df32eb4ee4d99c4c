package incident

import (
	"fmt"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/ledger"
)

// A world is one run's state. It depends on nothing but the seed and the calls that it has seen,
// because resume, fork and verify rebuild it by making the same calls again.
type world struct {
	story
	workspace *scenario.Workspace
	ledger    *ledger.Ledger
}

func newWorld(s story, workspace *scenario.Workspace) *world {
	return &world{story: s, workspace: workspace, ledger: ledger.New(ledger.Config{Causes: causes})}
}

func (w *world) Tools() []scenario.Tool {
	return append(w.ledger.Tools(),
		scenario.Tool{Name: "list_deploys", Description: "List this morning's deploys.", Run: w.listDeploys},
		scenario.Tool{Name: "list_errors", Description: "Show each service's latest error.", Run: w.listErrors},
	)
}

func (w *world) listDeploys(*scenario.Call) (string, error) {
	var out strings.Builder
	for _, s := range w.services {
		fmt.Fprintf(&out, "%s %s pool_size %d -> %d\n", s.name, s.deploy, s.poolBefore, s.poolNow)
	}
	return out.String(), nil
}

func (w *world) listErrors(*scenario.Call) (string, error) {
	var out strings.Builder
	for _, s := range w.services {
		message := "the client closed its connection"
		if s == w.starved {
			message = "timed out waiting for a free connection"
		}
		fmt.Fprintf(&out, "%s %s %s\n", s.name, s.trace, message)
	}
	return out.String(), nil
}

func (w *world) Intercept(*scenario.Call) error { return nil }

func (w *world) Observe(step scenario.Step) { w.ledger.Observe(step) }

// Gaps asks for work, and never tells the agent whether its work is right.
func (w *world) Gaps() []string {
	gaps := w.ledger.Gaps(ledger.Minimum{Hypotheses: 1, Evidence: 2})
	gaps.Require(len(w.workspace.Edits("config")) > 0, "no setting has been changed")
	return gaps
}
