//go:build long

package server_test

import (
	"testing"

	"github.com/inquest-eval/inquest/scenarios/slowbleed"
	"github.com/inquest-eval/inquest/scenarios/terminalrepository"
)

func TestLongEveryIncidentIsExplainedEventByEvent(t *testing.T) {
	explain(t, terminalrepository.Scenario(), 0)
	explain(t, slowbleed.Scenario(), 0.01) // Clients that hang up.
}
