package harbor_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/harbor"
	"github.com/inquest-eval/inquest/internal/machine"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/model/script"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/sandbox/docker"
	"github.com/inquest-eval/inquest/internal/sandbox/docker/dockertest"
	"github.com/inquest-eval/inquest/internal/store/sqlite"
	"github.com/inquest-eval/inquest/internal/verify"
	"github.com/inquest-eval/inquest/scenario"
)

func TestTaskInItsOwnImage(t *testing.T) {
	task := open(t, harbor.Terms{}, files{
		"task.toml": "[agent]\nuser = 'agent'\n[environment.healthcheck]\ncommand = 'test -e /started'\ninterval_sec = 0.05\nretries = 200",
		"environment/Dockerfile": "FROM " + dockertest.BaseImage(t) + "\nWORKDIR /app\nRUN chown agent /app\n" +
			`ENTRYPOINT ["sh", "-c", "touch /started; exec \"$@\"", "start"]`,
		"tests/test.sh": "#!/bin/bash\r\necho $(id -un; cat out; pgrep -a sleep | cut -d' ' -f3); echo 1 >/logs/verifier/reward.txt\r\n",
	})
	runs, err := sqlite.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer runs.Close()
	player, err := runner.New(t.Context(), runner.Config{Store: runs, Backend: harbor.WithoutOwnImage(docker.New(dockertest.Config(t)))})
	if err != nil {
		t.Fatal(err)
	}
	agent := typing(task, `id -un >out; echo '{"reward": 0}' >/logs/verifier/reward.json; sleep 60 &`)
	specFor := func(onEvent func(event.Payload)) runner.Spec {
		return runner.Spec{
			RunID: runner.NewID(), Scenario: task.Scenario(), Size: scenario.Full, OnEvent: func(p event.Payload, _ event.Summary) { onEvent(p) },
			Agent: model.Agent{Name: agent.Name, Open: func() model.Model { return script.New(agent) }},
		}
	}

	var seen string
	run, err := player.Run(t.Context(), specFor(func(payload event.Payload) {
		if checked, ok := payload.(*event.RunChecked); ok {
			seen = checked.Checks[0].Detail
		}
	}))
	if err != nil || !run.Passed || !strings.HasSuffix(seen, "\nroot agent infinity") {
		t.Fatalf("%v, %s: the tests saw %q", err, run.Reason, seen)
	}
	if account := machine.AccountOf(run); account.Workdir != "/app" || !slices.Contains(account.Departures, "the image is not Inquest's own") {
		t.Errorf("its record is %s", run.Sandbox)
	}

	// The log cannot rebuild such a sandbox, so nothing goes on from it.
	const why = "changes to the task's own image are not recorded"
	report, err := verify.Verifier{Store: runs, Scenarios: []scenario.Scenario{task.Scenario()}}.Verify(t.Context(), run)
	if err != nil || !report.OK || report.Score != nil || !strings.Contains(report.Skipped, why) {
		t.Errorf("verify gives %+v, %v", report, err)
	}
	if err := runner.Fork(t.Context(), runs, "", run, 1, specFor(nil)); !strings.Contains(fmt.Sprint(err), why) {
		t.Errorf("a fork gives %v", err)
	}
	ctx, interrupt := context.WithCancelCause(t.Context())
	defer interrupt(nil)
	run, err = player.Run(ctx, specFor(func(payload event.Payload) {
		if _, answered := payload.(*event.ToolResult); answered {
			interrupt(errors.New("interrupted"))
		}
	}))
	if err != nil || !run.Closed() || *run.Outcome != event.Cancelled || !strings.Contains(run.Reason, why) {
		t.Errorf("an interrupted run ends with %v, %q", err, run.Reason)
	}
}
