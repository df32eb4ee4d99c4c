package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/inquest-eval/inquest"
	"github.com/inquest-eval/inquest/internal/cache"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"inquest": func() { inquest.Main() }})
}

// A program is the real command line, with a store of its own and the tests' cache.
type program struct {
	b    *testing.B
	home string
	// cacheLimit is in bytes.
	cacheLimit int64
}

func newProgram(b *testing.B) program {
	sandboxtest.Backend(b)
	sandboxtest.InstallGuest(b)
	return program{b, b.TempDir(), cache.DefaultLimit}
}

type result struct {
	event.Summary
	printed time.Time
}

// play runs the full Terminal Repository against a provider, in a new process.
func (p program) play(against *provider, flags ...string) (runs []result) {
	p.b.Helper()
	cmd := exec.CommandContext(p.b.Context(), "inquest", slices.Concat(
		[]string{"run", "terminal-repository", "--json", "--model", "compatible/m", "--base-url", against.url, "--max-requests", "0"}, flags)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "INQUEST_HOME=" + p.home, "INQUEST_CACHE=" + sandboxtest.CacheDir(p.b),
		fmt.Sprintf("%s=%d", cache.LimitVariable, p.cacheLimit)}
	var progress strings.Builder
	cmd.Stderr = &progress
	output, err := cmd.StdoutPipe()
	must(p.b, err)
	must(p.b, cmd.Start())
	for lines := json.NewDecoder(output); lines.More(); {
		run := result{printed: time.Now()}
		must(p.b, lines.Decode(&run.Summary))
		runs = append(runs, run)
	}
	if err := cmd.Wait(); err != nil {
		p.b.Fatalf("%v: %s", err, &progress)
	}
	return runs
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func meanMillis(times []time.Duration) float64 {
	var sum time.Duration
	for _, took := range times {
		sum += took
	}
	return sum.Seconds() * 1000 / float64(len(times))
}

func percentileMillis(times []time.Duration, percent int) float64 {
	return slices.Sorted(slices.Values(times))[len(times)*percent/100].Seconds() * 1000
}
