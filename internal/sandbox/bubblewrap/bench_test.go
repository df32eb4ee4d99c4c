package bubblewrap_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/bubblewrap"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// manyFiles returns files of 2 KiB, 20 to a folder.
func manyFiles(count int) []scenario.File {
	files := make([]scenario.File, count)
	for i := range files {
		files[i] = scenario.File{Path: fmt.Sprintf("repo/%d/%d/%d.txt", i/400, i/20, i), Data: bytes.Repeat(fmt.Appendf(nil, "%7d\n", i), 256)}
	}
	return files
}

func fullSpec(b *testing.B) (sandbox.Backend, sandbox.Spec) {
	backend := sandboxtest.Backend(b)
	base, err := backend.Stage(b.Context(), manyFiles(5000))
	must(b, err)
	return backend, sandbox.Spec{Base: base}
}

// startEdited returns a full workspace in which a few files have been changed.
func startEdited(b *testing.B) sdk.Sandbox {
	backend, spec := fullSpec(b)
	box, err := backend.Start(b.Context(), spec)
	must(b, err)
	b.Cleanup(func() { box.Close() })
	for i, file := range manyFiles(5000) {
		if i%500 == 0 {
			must(b, box.WriteFile(b.Context(), file.Path, []byte("edited")))
		}
	}
	return box
}

func BenchmarkStartAndClose(b *testing.B) {
	backend, spec := fullSpec(b)
	for b.Loop() {
		box, err := backend.Start(b.Context(), spec)
		must(b, err)
		must(b, box.Close())
	}
}

func BenchmarkCollect(b *testing.B) {
	box := startEdited(b)
	for b.Loop() {
		_, err := box.Collect(b.Context())
		must(b, err)
	}
}

func BenchmarkExecAndCollect(b *testing.B) {
	box := startEdited(b)
	for b.Loop() {
		_, err := box.Exec(b.Context(), sdk.Command{Script: "true"})
		must(b, err)
		_, err = box.Collect(b.Context())
		must(b, err)
	}
}

func BenchmarkApply750(b *testing.B) {
	box, err := sandboxtest.Backend(b).Start(b.Context(), sandbox.Spec{})
	must(b, err)
	defer box.Close()
	var changes []sdk.Change
	for _, file := range manyFiles(750) {
		changes = append(changes, sdk.Change{Path: file.Path, Kind: sdk.Regular, Mode: file.Mode(), Data: file.Data})
	}
	for b.Loop() {
		must(b, box.Apply(b.Context(), changes))
		b.StopTimer()
		must(b, box.Apply(b.Context(), []sdk.Change{{Path: "repo", Kind: sdk.Deleted}}))
		b.StartTimer()
	}
}

func BenchmarkStage5000(b *testing.B) {
	backend, files := bubblewrap.New(bubblewrap.Config{CacheDir: b.TempDir()}), manyFiles(5000)
	serial := 0
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			serial++
			files[0].Data = fmt.Append(nil, serial)
			_, err := backend.Stage(b.Context(), files)
			must(b, err)
		}
	})
	b.Run("again", func(b *testing.B) {
		for b.Loop() {
			_, err := backend.Stage(b.Context(), files)
			must(b, err)
		}
	})
}
