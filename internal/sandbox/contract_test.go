package sandbox_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// altered is a real sandbox whose commands seem to see something else.
type altered struct {
	sdk.Sandbox
	from, to string
}

func (a altered) Exec(ctx context.Context, command sdk.Command) (sdk.Result, error) {
	result, err := a.Sandbox.Exec(ctx, command)
	result.Stdout.Head = []byte(strings.Replace(string(result.Stdout.Head), a.from, a.to, 1))
	return result, err
}

func TestEachLineOfTheContractCanFail(t *testing.T) {
	spec := sandbox.Spec{ReadOnly: []string{"vendor"}}
	box, err := sandboxtest.Backend(t).Start(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()
	for _, c := range []struct{ from, to, want string }{
		{"Uid:\t1000", "Uid:\t0", "root"},
		{"Gid:\t1000", "Gid:\t0", "root"},
		{"CapEff:\t0", "CapEff:\t1", "capabilities"},
		{"CapBnd:\t0", "CapBnd:\t1", "capabilities"},
		{"NoNewPrivs:\t1", "NoNewPrivs:\t0", "privileges"},
		{"Seccomp:\t2", "Seccomp:\t0", "seccomp"},
		{" / ro,", " / rw,", "root is writable"},
		{"/workspace/vendor ro", "/workspace/vendor rw", "vendor is writable"},
		{" /home/agent ", " /home ", "mount at /home"},
		{" lo:", " eth0:", "interface eth0"},
		{"/dev/zero\n", "/dev/sda\n", "device /dev/sda"},
		{"/run/service\n", "/run/docker.sock\n", "docker.sock"},
		{"/run/service\n", "/run/inquest/base\n", "/run/inquest/base"},
		{"\x000\n1\n2\n3\n", "\x000\n1\n2\n3\n9\n", "descriptors"},
		{"TZ=UTC\n", "TZ=UTC\nFROM_HOST=1\n", "environment"},
		{"\x00", "", "check itself failed"},
	} {
		err := sandbox.CheckContract(t.Context(), altered{box, c.from, c.to}, spec)
		if breach, ok := errors.AsType[*sandbox.Breach](err); !ok || len(breach.Lines) != 1 || !strings.Contains(breach.Lines[0], c.want) {
			t.Errorf("with %q: got %v, want one breach that says %q", c.to, err, c.want)
		}
	}
}
