package cache_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/inquest-eval/inquest/internal/cache"
	"github.com/inquest-eval/inquest/internal/sandbox/hostdir"
	"github.com/inquest-eval/inquest/scenario"
)

const mebibyte = 1 << 20

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// put writes a mebibyte at a path, and returns the path.
func put(dir, name string) string {
	path := filepath.Join(dir, name)
	must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, make([]byte, mebibyte), 0o600)))
	return path
}

func age(path string, hours int) {
	then := time.Now().Add(-time.Duration(hours) * time.Hour)
	must(0, os.Chtimes(path, then, then))
}

// used returns an entry that was last held some hours ago.
func used(path string, hours int) string {
	must(cache.Hold(path)).Close()
	age(path+".used", hours)
	return path
}

func base(dir string, number int) string {
	return filepath.Dir(put(dir, fmt.Sprintf("sandbox/bases/%032x/file", number)))
}

func expectPruned(t *testing.T, dir string, limit int64, want ...string) {
	t.Helper()
	var got []string
	for _, entry := range must(cache.Prune(t.Context(), dir, limit)) {
		if left := must(filepath.Glob(entry.Path + "*")); slices.ContainsFunc(left, func(path string) bool { return !strings.HasSuffix(path, ".lock") }) {
			t.Errorf("%v is left", left)
		}
		got = append(got, entry.Path)
	}
	if !slices.Equal(got, want) {
		t.Errorf("removed %v, want %v", got, want)
	}
}

func TestTheLeastRecentlyUsedGoFirst(t *testing.T) {
	dir := t.TempDir()
	recent, revived := used(base(dir, 1), 1), used(base(dir, 2), 9)
	image := used(filepath.Dir(put(dir, "sandbox/images/0123456789abcdef/file")), 4)
	index := used(put(dir, "browser-1.index"), 3)
	guest := used(filepath.Dir(put(dir, "guests/0123456789abcdef/file")), 2)
	must(cache.Hold(revived)).Close()
	expectPruned(t, dir, 6*mebibyte)
	expectPruned(t, dir, 3.5*mebibyte, image, index)
	expectPruned(t, dir, 0, guest, recent, revived)
	if _, err := cache.Hold(recent); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("holding what is gone: %v", err)
	}
}

func TestWhatMayBeInUseStays(t *testing.T) {
	dir := t.TempDir()
	held, unmarked := base(dir, 1), base(dir, 2)
	hold := must(cache.Hold(held))
	age(held+".used", 99)
	others := []string{put(dir, "notes.txt"), put(dir, "guests/list.txt"), put(dir, "sandbox/bases/mine/file")}
	for _, other := range others {
		age(other, 99)
	}
	index, image := put(dir, "browser-1.index.partial"), filepath.Dir(put(dir, "sandbox/images/partial/file"))
	age(index, 1)
	builders := []*flock.Flock{flock.New(filepath.Join(dir, "browser-1.index.lock")), flock.New(filepath.Join(dir, "sandbox/images/lock"))}
	must(0, errors.Join(builders[0].Lock(), builders[1].Lock()))
	sockets, remove, err := hostdir.Store{Dir: filepath.Join(dir, "sandbox")}.NewSocketDir()
	must(0, err)
	defer remove()
	expectPruned(t, dir, 0)

	// The makers die, and their leftovers go however much room there is.
	must(0, errors.Join(builders[0].Close(), builders[1].Close(), hold.Close()))
	scratch, trash := filepath.Dir(put(dir, "sandbox/scratch/123/file")), filepath.Dir(put(dir, ".inquest-trash/file"))
	age(scratch, 2)
	age(trash, 3)
	expectPruned(t, dir, cache.DefaultLimit, trash, scratch, index, image)
	age(unmarked, 7)
	expectPruned(t, dir, 0, held, unmarked)
	for _, path := range append(others, sockets) {
		must(os.Stat(path))
	}
}

func TestAStagedInstanceStaysUntilItIsDropped(t *testing.T) {
	dir := t.TempDir()
	old := used(base(dir, 1), 1)
	store := hostdir.Store{Dir: filepath.Join(dir, "sandbox")}
	// Each stages its files again and again, while the others prune all that they can.
	var users sync.WaitGroup
	for user := range 4 {
		users.Go(func() {
			for round := range 25 {
				ctx, cancel := context.WithCancel(t.Context())
				files := []scenario.File{{Path: "file", Data: fmt.Append(nil, (user+round)%6)}}
				tree := must(store.Stage(ctx, files))
				cancel()
				runtime.GC()
				must(cache.Prune(t.Context(), dir, 0))
				if data, err := os.ReadFile(filepath.Join(tree, "file")); string(data) != string(files[0].Data) {
					t.Errorf("got %q, %v", data, err)
				}
			}
		})
	}
	users.Wait()
	if _, err := os.Stat(old); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the unused entry: %v", err)
	}
	for range 1000 {
		runtime.GC()
		if must(cache.Prune(t.Context(), dir, 0)); len(cache.List(dir)) == 0 {
			return
		}
	}
	t.Errorf("still held: %v", cache.List(dir))
}

func TestLimit(t *testing.T) {
	for text, want := range map[string]int64{"": 10 << 30, "2 gib": 2 << 30, "1.5GB": 1.5e9, "0": 0, "lots": -1, "-1": -1, "1,5GB": -1, "9EiB": -1} {
		t.Setenv(cache.LimitVariable, " "+text+"\r")
		if got, err := cache.Limit(); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
}

func BenchmarkPruneWithNothingToDo(b *testing.B) {
	dir := b.TempDir()
	for number := range 250 {
		path := filepath.Join(dir, fmt.Sprintf("sandbox/bases/%032x", number))
		must(0, os.MkdirAll(path, 0o700))
		used(path, 1)
	}
	cache.List(dir)
	for b.Loop() {
		must(cache.Prune(b.Context(), dir, cache.DefaultLimit))
	}
}
