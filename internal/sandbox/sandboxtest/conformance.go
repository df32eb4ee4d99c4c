package sandboxtest

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// Conformance checks a prepared backend against the contract, and against the ways in which an
// agent can wear a sandbox out. Every load in it ends by itself, even if a limit does not hold.
// If parts are named, it runs only those.
func Conformance(t *testing.T, backend sandbox.Backend, parts ...string) {
	ran := 0
	for _, part := range []struct {
		name string
		run  func(*testing.T, suite)
	}{
		{"Isolation", testIsolation},
		{"Guest", testGuest},
		{"Exec", testExec},
		{"Files", testFiles},
		{"Collect", testCollect},
		{"Replay", testReplay},
		{"Tripwire", testTripwire},
		{"Limits", testLimits},
		{"Tools", testTools},
	} {
		if len(parts) == 0 || slices.Contains(parts, part.name) {
			ran++
			t.Run(part.name, func(t *testing.T) { part.run(t, suite{backend}) })
		}
	}
	if ran < len(parts) {
		t.Errorf("not all of %q are parts of the suite", parts)
	}
}

// generous is a timeout that only a hung command reaches.
const generous = 2 * time.Minute

// sampleFiles are the workspace of most checks. The folder "vendor" is read-only.
var sampleFiles = []scenario.File{
	{Path: "README", Data: []byte("hello\n")},
	{Path: "run.sh", Data: []byte("#!/bin/sh\necho ran\n"), Executable: true},
	{Path: "src/main.txt", Data: []byte("main\n")},
	{Path: "src/lib/util.txt", Data: []byte("util\n")},
	{Path: "vendor/dep.txt", Data: []byte("dep\n")},
}

type suite struct{ backend sandbox.Backend }

// A box is a sandbox whose helpers fail the test.
type box struct {
	sdk.Sandbox
	t testing.TB
}

func (s suite) start(tb testing.TB, spec sandbox.Spec) box {
	tb.Helper()
	started, err := s.backend.Start(tb.Context(), spec)
	must(tb, err)
	tb.Cleanup(func() { must(tb, started.Close()) })
	return box{started, tb}
}

func (s suite) stage(tb testing.TB, files []scenario.File) string {
	tb.Helper()
	base, err := s.backend.Stage(tb.Context(), files)
	must(tb, err)
	return base
}

func (s suite) sample(tb testing.TB) box {
	tb.Helper()
	return s.start(tb, sandbox.Spec{Base: s.stage(tb, sampleFiles), ReadOnly: []string{"vendor"}})
}

// in returns the same sandbox for a subtest.
func (b box) in(tb testing.TB) box { return box{b.Sandbox, tb} }

func (b box) exec(command sdk.Command) sdk.Result {
	b.t.Helper()
	if command.Timeout == 0 {
		command.Timeout = generous
	}
	result, err := b.Exec(b.t.Context(), command)
	must(b.t, err)
	return result
}

func (b box) try(script string) sdk.Result {
	b.t.Helper()
	return b.exec(sdk.Command{Script: script, MergeOutput: true})
}

// run returns the trimmed output of a script, which must succeed within its limits.
func (b box) run(script string) string {
	b.t.Helper()
	result := b.try("set -e\n" + script)
	if result.ExitCode != 0 || result.TimedOut || result.Exceeded != "" {
		b.t.Fatalf("%.500s\nended with status %d, timed out %t, exceeded %q:\n%s", script, result.ExitCode, result.TimedOut, result.Exceeded, result.Stdout.Head)
	}
	return strings.TrimSpace(string(result.Stdout.Head))
}

func (b box) expect(script, want string) {
	b.t.Helper()
	if got := b.run(script); got != want {
		b.t.Errorf("%.500s\nprinted %q, want %q", script, got, want)
	}
}

// refuse requires a script to fail, and to say why.
func (b box) refuse(script, why string) {
	b.t.Helper()
	if result := b.try(script); result.ExitCode == 0 || !strings.Contains(string(result.Stdout.Head), why) {
		b.t.Errorf("%s\nended with status %d and %q, want a failure with %q", script, result.ExitCode, result.Stdout.Head, why)
	}
}

func (b box) collect() sdk.Effects {
	b.t.Helper()
	effects, err := b.Collect(b.t.Context())
	must(b.t, err)
	return effects
}

// python returns a script that runs a Python program.
func python(program string) string { return "python3 - <<'END'\n" + program + "\nEND\n" }

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func expectDenial(tb testing.TB, err error, why string) {
	tb.Helper()
	if denial, ok := errors.AsType[*sdk.Denial](err); !ok || !strings.Contains(denial.Reason, why) || len(denial.Reason) > 2000 {
		tb.Errorf("got %.300v, want a short denial that says %q", err, why)
	}
}
