package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/cache"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenarios/terminalrepository"
)

// newSeed returns a seed that no cache has met.
func newSeed() draw.Seed { return draw.Seed(rand.Uint64N(uint64(draw.MaxSeed) / 2)) }

// BenchmarkStart times a new process until its model holds the result of a search, and then of a
// command. A second process plays the seed again, and then repeats it. A third plays a new seed
// with the cache at its limit.
func BenchmarkStart(b *testing.B) {
	p := newProgram(b)
	times := map[string][]time.Duration{}
	cached := func() int64 { return cache.Size(cache.List(sandboxtest.CacheDir(b))) }
	start := func(seed draw.Seed, cacheLimit int64, kinds ...string) {
		p.cacheLimit = cacheLimit
		against, started := newProvider(b, calling(search, runTrue), 0), time.Now()
		for i, run := range p.play(against, "--seed", fmt.Sprint(seed), "--repeat", fmt.Sprint(len(kinds))) {
			for turn, until := range []string{"turn", "search", "command"} {
				unit := fmt.Sprintf("ms-%s-to-%s", kinds[i], until)
				times[unit] = append(times[unit], against.plays[i].asked[turn].Sub(started))
			}
			started = run.printed
		}
		unit := fmt.Sprintf("ms-%s-exit", kinds[0])
		times[unit] = append(times[unit], time.Since(started))
		if size := cached(); size > cacheLimit {
			b.Fatalf("the cache holds %d bytes, and its limit is %d", size, cacheLimit)
		}
	}
	const roomy = 1 << 50
	start(0, roomy, "warming") // Builds the browser's index, which all seeds share.
	clear(times)
	for b.Loop() {
		seed := newSeed()
		start(seed, roomy, "new")
		start(seed, roomy, "again", "repeat")
		start(newSeed(), cached(), "full")
		times["ms-baseline"] = append(times["ms-baseline"], fastImport(b, seed))
	}
	for unit, took := range times {
		b.ReportMetric(meanMillis(took), unit)
	}
}

// fastImport times Git as it imports and checks out an instance's two histories.
func fastImport(b *testing.B, seed draw.Seed) (took time.Duration) {
	instance, err := terminalrepository.Scenario().Generate(b.Context(), scenario.InstanceParams{Seed: seed, Size: scenario.Full, CacheDir: sandboxtest.CacheDir(b)})
	must(b, err)
	workspace, err := sandboxtest.Backend(b).Stage(b.Context(), instance.Files)
	must(b, err)
	git := func(dir string, input []byte, args ...string) []byte {
		cmd := exec.CommandContext(b.Context(), "git", args...)
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_DIR=.git"}, bytes.NewReader(input), b.Output()
		output, err := cmd.Output()
		must(b, err)
		return output
	}
	for _, name := range []string{"service", "protocol"} {
		history := git(filepath.Join(workspace, name), nil, "fast-export", "--all")
		dir, started := b.TempDir(), time.Now()
		git(dir, nil, "init", "--quiet", "--initial-branch", "empty")
		git(dir, history, "fast-import", "--quiet")
		git(dir, nil, "checkout", "--quiet", "main")
		took += time.Since(started)
	}
	return took
}
