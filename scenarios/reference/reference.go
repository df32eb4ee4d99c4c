// Package reference holds the reference tasks: small scenarios, each of which shows one way in
// which a grader is fooled.
package reference

import (
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenarios/reference/holdledger"
	"github.com/inquest-eval/inquest/scenarios/reference/ringbuffer"
	"github.com/inquest-eval/inquest/scenarios/reference/siteshift"
	"github.com/inquest-eval/inquest/scenarios/reference/tooldesk"
)

// Scenarios returns the reference tasks.
func Scenarios() []scenario.Scenario {
	return []scenario.Scenario{siteshift.Scenario(), holdledger.Scenario(), ringbuffer.Scenario(), tooldesk.Scenario()}
}
