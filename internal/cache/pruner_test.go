package cache_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"

	"github.com/inquest-eval/inquest/internal/cache"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/hostdir"
	"github.com/inquest-eval/inquest/scenario"
)

// overfull returns a cache with one entry too many, and tells whether that is still there.
func overfull(t *testing.T) (dir string, unpruned func() bool) {
	t.Setenv(cache.LimitVariable, "0")
	dir = t.TempDir()
	old := used(base(dir, 1), 1)
	return dir, func() bool {
		_, err := os.Stat(old)
		return err == nil
	}
}

// pruneElsewhere stands for another process that takes long to prune.
func pruneElsewhere(dir string) *flock.Flock {
	other := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	must(0, other.Lock())
	return other
}

// stager is a backend that only stages.
type stager struct {
	sandbox.Backend
	store hostdir.Store
}

func (s stager) Stage(ctx context.Context, files []scenario.File) (string, error) {
	return s.store.Stage(ctx, files)
}

func TestStagingDoesNotWaitForPruningButClosingDoes(t *testing.T) {
	dir, unpruned := overfull(t)
	pruner, other := cache.StartPruner(t.Context(), dir), pruneElsewhere(dir)
	backend := hostdir.Bounded(stager{store: hostdir.Store{Dir: filepath.Join(dir, "sandbox")}}, pruner)
	tree := must(backend.Stage(t.Context(), []scenario.File{{Path: "file"}}))
	must(0, other.Close())
	pruner.Close()
	if unpruned() {
		t.Error("the cache was left over its limit")
	}
	must(os.Stat(tree))
}

func TestAPrunerWorksOnlyOnRequest(t *testing.T) {
	dir, unpruned := overfull(t)
	synctest.Test(t, func(t *testing.T) {
		cache.StartPruner(t.Context(), dir).Close()
		pruner := cache.StartPruner(t.Context(), dir)
		defer pruner.Close()
		if time.Sleep(time.Minute); !unpruned() {
			t.Error("pruned unasked")
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		pruner.Request(ended)
		if time.Sleep(time.Minute); unpruned() {
			t.Error("not pruned while the process lives")
		}
	})
}

func TestGrowthNeverWaitsForAnIdlePruner(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		pruner, started := cache.StartPruner(t.Context(), dir), time.Now() // The bubble's clock moves only while all wait.
		defer pruner.Close()
		for range 500 {
			pruner.Request(t.Context())
		}
		if waited := time.Since(started); waited > 0 {
			t.Errorf("waited %v", waited)
		}
	})
}

func TestGrowthWaitsWhenPruningIsFarBehind(t *testing.T) {
	dir, unpruned := overfull(t)
	defer pruneElsewhere(dir).Close()
	synctest.Test(t, func(t *testing.T) {
		command, interrupt := context.WithCancel(t.Context())
		pruner := cache.StartPruner(command, dir)
		run, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		for made := 0; run.Err() == nil; made++ {
			if pruner.Request(run); made > 66 {
				t.Fatal("requests never wait")
			}
		}
		// An interrupted command waits for nothing.
		interrupt()
		pruner.Request(t.Context())
		if pruner.Close(); !unpruned() {
			t.Error("pruned under another's lock")
		}
	})
}
