package cli_test

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/inquest-eval/inquest/internal/cli"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model/modeltest"
	"github.com/inquest-eval/inquest/internal/plan"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
	"github.com/inquest-eval/inquest/internal/store/pgtest"
	"github.com/inquest-eval/inquest/internal/suite"
	"github.com/inquest-eval/inquest/internal/toy"
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"signal-twice": signalTwice, "inquest": func() {
		os.Exit(cli.Main("1.2.3", plan.Catalog{
			Scenarios: []scenario.Scenario{toy.Scenario(), toy.WithService(), toy.Strict()},
			Suites: []suite.Suite{{Name: "toys", Version: "2.0", Entries: []suite.Entry{
				{Scenario: "toy", Family: "toys", Development: []draw.Seed{1, 2}, Validation: []draw.Seed{3}, HeldOut: 2},
				{Scenario: "strict-toy", Family: "toys", Development: []draw.Seed{1}},
			}}},
		}, os.Args[1:]))
	}})
}

// TestCommands runs each script with a cleared environment and an empty home.
func TestCommands(t *testing.T) {
	sandboxtest.Backend(t) // Builds the image once, and not in every script.
	sandboxtest.InstallGuest(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("INQUEST_CACHE", sandboxtest.CacheDir(t))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "capture": capture, "sql": alterStore,
			"postgres": func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[0], pgtest.URL(t)) },
			"serve":    func(ts *testscript.TestScript, _ bool, args []string) { serve(t, ts, args[0]) },
		},
	})
}

// exits STATUS COMMAND... runs a command that must fail with exactly that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	exit, failed := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...))
	if !failed || fmt.Sprint(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", exit, args[0])
	}
}

// capture VARIABLE PATH takes a value from the first JSON line of the last output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	value := gjson.Get(ts.ReadFile("stdout"), args[1])
	if !value.Exists() {
		ts.Fatalf("the output has no %s", args[1])
	}
	ts.Setenv(args[0], value.String())
}

// sql STATEMENT runs on the store in the default place.
func alterStore(ts *testscript.TestScript, _ bool, args []string) {
	db, err := sql.Open("sqlite", ts.MkAbs("home/.local/share/inquest/inquest.db"))
	ts.Check(err)
	defer db.Close()
	_, err = db.Exec(args[0])
	ts.Check(err)
}

// serve MODEL starts a fake provider at $URL, and one that refuses every key at $LOCKED_URL.
func serve(t *testing.T, ts *testscript.TestScript, behaviour string) {
	respond := map[string]func(modeltest.Request) modeltest.Turn{
		"oracle": modeltest.Playing(t, toy.Oracle()),
		// It gives up in its second turn.
		"brief": func(request modeltest.Request) modeltest.Turn {
			if request.LastResult == "" {
				return modeltest.Turn{Calls: []event.Call{{Tool: "ask_owner", Arguments: "{}"}}}
			}
			return modeltest.Turn{Calls: []event.Call{{Tool: "finish", Arguments: `{"summary":"","give_up":true}`}}}
		},
		"no-usage": modeltest.InOrder(modeltest.Turn{Text: "\x1b[2Jcleared", NoUsage: true}),
		"echo-key": func(request modeltest.Request) modeltest.Turn {
			key := strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")
			return modeltest.Turn{Status: http.StatusUnauthorized, Text: "unknown key <" + key + ">"}
		},
	}[behaviour]
	ts.Setenv("URL", modeltest.NewChatServer(t, respond).BaseURL)
	ts.Setenv("LOCKED_URL", modeltest.Answering(t, http.StatusUnauthorized, "Unknown key.").BaseURL)
}
