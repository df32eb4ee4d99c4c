package bubblewrap_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/bubblewrap"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

func startSystem(t *testing.T, backend sandbox.Backend, workdir string, files ...scenario.File) (sandbox.System, func(script string) string) {
	t.Helper()
	base, err := backend.Stage(t.Context(), files)
	must(t, err)
	box, err := backend.Start(t.Context(), sandbox.Spec{Base: base, Workdir: workdir})
	must(t, err)
	t.Cleanup(func() { box.Close() })
	return box.(sandbox.System), func(script string) string {
		t.Helper()
		result, err := box.Exec(t.Context(), sdk.Command{Script: script, MergeOutput: true})
		must(t, err)
		return strings.Join(strings.Fields(string(result.Stdout.Head)), " ")
	}
}

func TestSystemRecordsItsWholeRoot(t *testing.T) {
	copying := sandboxtest.Backend(t).(*bubblewrap.Backend)
	copying.CopyBase()
	for workdir, backend := range map[string]sandbox.Backend{"/app": copying, "/usr/src/app": sandboxtest.Backend(t), "/workspace": sandboxtest.Backend(t)} {
		box, run := startSystem(t, backend, workdir,
			scenario.File{Path: workdir[1:] + "/in", Data: []byte("input")},
			scenario.File{Path: "usr/local/bin/greet", Data: []byte("#!/bin/sh\necho hello"), Executable: true})
		if got, want := run(`pwd; greet; python -c 'print(open("in").read())'; mkdir /out; echo x >/out/a; echo y >/tmp/b`), workdir+" hello input"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if got := run(`for f in /usr/local/bin/x /usr/bin/x /bin/x /etc/x /lib/x; do touch $f && echo $f; done 2>/dev/null; mv /bin /b 2>/dev/null && echo moved`); got != "" {
			t.Errorf("%s: the system could be changed: %s", workdir, got)
		}
		must(t, box.WriteFile(t.Context(), "made", nil))
		if _, err := box.ReadFile(t.Context(), "/proc/self/maps", 10); err == nil {
			t.Error("the guest read its own process for a caller")
		}
		effects, err := box.Collect(t.Context())
		must(t, err)
		for _, path := range []string{"out/a", "tmp/b", workdir[1:] + "/made"} {
			if !slices.ContainsFunc(effects.Changes, func(c sdk.Change) bool { return c.Path == path }) {
				t.Errorf("%s is not among %v", path, effects.Changes)
			}
		}
	}
}

func TestHaltKillsAllButTheSpared(t *testing.T) {
	box, run := startSystem(t, sandboxtest.Backend(t), "/app")
	run(`sleep 1001 & until pgrep -f 'sleep 1001'; do :; done`)
	must(t, box.Spare(t.Context()))
	run(`setsid sleep 1002 & until pgrep -f '^sleep 1002'; do :; done`)
	must(t, box.Halt(t.Context()))
	if got := run(`pgrep -a sleep | cut -d' ' -f3`); got != "1001" {
		t.Errorf("still running: %q", got)
	}
}

func TestPackFollowsNoLink(t *testing.T) {
	box, run := startSystem(t, sandboxtest.Backend(t), "/app")
	run(`mkdir d; echo 12345 >d/f; chmod 0 d/f; ln -s /tmp d/l; echo x >/tmp/x`)
	packed, err := box.Pack(t.Context(), "app/d", 100)
	must(t, err)
	if len(packed) != 3 || string(packed[1].Data) != "12345\n" || packed[2].Kind != sdk.Symlink || string(packed[2].Data) != "/tmp" {
		t.Errorf("packed %v", packed)
	}
	for _, path := range []string{"app/missing", "app/d/l/x"} {
		if packed, err := box.Pack(t.Context(), path, 100); err != nil || len(packed) > 0 {
			t.Errorf("%s gives %v, %v", path, packed, err)
		}
	}
	_, err = box.Pack(t.Context(), "app/d", 5)
	if _, denied := errors.AsType[*sdk.Denial](err); !denied {
		t.Errorf("too much content gives %v", err)
	}
}
