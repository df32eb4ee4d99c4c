package hostdir

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/inquest-eval/inquest/scenario"
)

var sample = []scenario.File{{Path: "a/b/c", Data: []byte("c")}, {Path: "a-b/d", Data: []byte("d")}}

func stage(t *testing.T, store Store, files ...scenario.File) string {
	base, err := store.Stage(t.Context(), files)
	if err != nil {
		t.Error(err)
	}
	return base
}

func expectNoScratch(t *testing.T, store Store) {
	t.Helper()
	if left, _ := os.ReadDir(filepath.Join(store.Dir, "scratch")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestStageIsKeyedByContent(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	base := stage(t, store, sample...)
	if reordered := stage(t, store, sample[1], sample[0]); reordered != base {
		t.Errorf("the order of files changed %s to %s", base, reordered)
	}
	for _, other := range []scenario.File{
		{Path: "a-b/d", Data: []byte("e")}, {Path: "a-b/e", Data: []byte("d")}, {Path: "a-b/d", Data: []byte("d"), Executable: true},
	} {
		if stage(t, store, sample[0], other) == base {
			t.Errorf("%+v did not change the base", other)
		}
	}
}

func TestConcurrentStagesAgree(t *testing.T) {
	store, bases := Store{Dir: t.TempDir()}, make([]string, 8)
	var stages sync.WaitGroup
	for i := range bases {
		stages.Go(func() { bases[i] = stage(t, store, sample...) })
	}
	stages.Wait()
	if data, err := os.ReadFile(filepath.Join(bases[0], "a/b/c")); err != nil || string(data) != "c" || len(slices.Compact(bases)) != 1 {
		t.Errorf("got %q, %v in %q", data, err, bases)
	}
	expectNoScratch(t, store)
}

func TestStageRepairsWhatAPowerCutLost(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	base := stage(t, store, sample...)
	for _, lost := range []string{"a/b/c", "../" + bootName} {
		if err := os.Truncate(filepath.Join(base, lost), 0); err != nil {
			t.Fatal(err)
		}
	}
	if data, err := os.ReadFile(filepath.Join(stage(t, store, sample...), "a/b/c")); err != nil || string(data) != "c" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestFailedStageLeavesNothing(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	for _, path := range []string{"", ".", "../up", "/absolute", "a//b", "nul\x00", "a/b/c", "a/b", "a/b/c/below"} {
		if _, err := store.Stage(t.Context(), append(slices.Clone(sample), scenario.File{Path: path})); err == nil {
			t.Errorf("staged %q", path)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := store.Stage(cancelled, sample); err == nil {
		t.Error("staged although cancelled")
	}
	if bases, _ := os.ReadDir(filepath.Join(store.Dir, "bases")); len(bases) > 0 {
		t.Errorf("left behind: %v", bases)
	}
	expectNoScratch(t, store)
}

func TestSocketDirGoesWhateverItHolds(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	dir, remove, err := store.NewSocketDir()
	if err == nil {
		err = os.MkdirAll(filepath.Join(dir, "closed/inner"), 0o755)
	}
	if err == nil {
		err = os.Chmod(filepath.Join(dir, "closed"), 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	remove()
	expectNoScratch(t, store)
}
