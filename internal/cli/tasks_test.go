package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/harbor"
	"github.com/inquest-eval/inquest/internal/harbor/harbortest"
)

func TestAnArchiveGetsNoBuildAndNoNetwork(t *testing.T) {
	dir := harbortest.Write(t, harbortest.Files{"environment/Dockerfile": "FROM x"})
	task, err := harbor.Open(harbor.Terms{Dir: dir, Network: true}, harbor.Host{})
	if err != nil {
		t.Fatal(err)
	}
	run := event.Summary{RunStarted: event.RunStarted{ScenarioVersion: task.Version, Source: task.Source()}}
	if _, err := new(app).taskToVerify(&cobra.Command{}, dir)(run, true); !strings.Contains(fmt.Sprint(err), "own image") {
		t.Errorf("got %v", err)
	}
}
