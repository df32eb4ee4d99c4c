package archive_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-eval/inquest/internal/archive"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
)

func imported(t *testing.T, runs store.Store, packed ...[]byte) string {
	var archives []*archive.Archive
	for _, p := range packed {
		archives = append(archives, must(read(t, p)))
	}
	added, err := archive.Import(t.Context(), runs, archives, "")
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(added)
}

func TestImportStoresEachEventOnce(t *testing.T) {
	d, runs := checked(t), newStore(t)
	live, whole := d.packed(), d.finish().packed()
	for i, step := range []struct {
		packed [][]byte
		want   string
	}{{[][]byte{live, live}, "[17 0]"}, {[][]byte{live, whole, whole}, "[0 2 0]"}, {[][]byte{whole, live}, "[0 0]"}} {
		if got := imported(t, runs, step.packed...); got != step.want {
			t.Fatalf("import %d added %s, want %s", i, got, step.want)
		}
	}
	want := d.run()
	want.Imported = true
	d.runs = runs
	if diff := cmp.Diff([]event.Summary{want}, must(runs.Runs(t.Context(), ""))); diff != "" || string(d.packed()) != string(whole) {
		t.Errorf("the imported run is another: %s", diff)
	}
	if _, err := runs.Blob(t.Context(), event.Sum([]byte(signature))); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the native turn: %v", err)
	}
}

func TestAnImportIsTheImportersAndAnArchiveHasNoOwner(t *testing.T) {
	d, runs := checked(t).finish(), newStore(t)
	whole := d.packed()
	must(archive.Import(t.Context(), runs, []*archive.Archive{must(read(t, whole))}, "bo"))
	run := must(runs.Run(t.Context(), d.run().RunID))
	var again strings.Builder
	must(0, archive.Write(t.Context(), &again, runs, run, d.options))
	if run.Owner != "bo" || again.String() != string(whole) {
		t.Errorf("the run is %q's, or its archive has changed", run.Owner)
	}
	if got := imported(t, runs, whole); !strings.Contains(got, "another account") {
		t.Errorf("somebody else's import gives %s", got)
	}
}

func TestARefusedImportStoresNothing(t *testing.T) {
	const otherID = "cccccccccccc"
	d := newDraft(t, runID, batchID)
	good, longer := newDraft(t, "aaaaaaaaaaaa", "bbbbbbbbbbbb").packed(), &draft{tb: t, runs: newStore(t), options: d.options}
	imported(t, longer.runs, d.packed())
	chain, summary := event.Chain{Length: 2, Head: d.run().LogHead}, d.run()
	paused := chain.Link(event.Event{Type: "run.paused", Payload: []byte("{}")})
	summary.Apply(paused, &event.RunPaused{})
	must(0, longer.runs.Append(t.Context(), store.Entry{Event: paused, Summary: summary}))
	var extended strings.Builder
	must(0, archive.Write(t.Context(), &extended, longer.runs, summary, d.options))

	for _, c := range []struct {
		want   string
		packed []byte
	}{
		{"a different log already has that id", checked(t).packed()},
		{"a different log already has that id", newDraft(t, "aaaaaaaaaaaa", batchID).packed()},
		{"goes on past the run that was played here", []byte(extended.String())},
		{"is not an id that Inquest gives", newDraft(t, runID+"0", batchID).packed()},
		{"is not an id that Inquest gives", newDraft(t, otherID, "../batch").packed()},
		{"uses the id " + batchID, newDraft(t, batchID, otherID).packed()},
		{"uses the id " + runID, newDraft(t, otherID, runID).packed()},
	} {
		if got := imported(t, d.runs, good, c.packed); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	changing := newDraft(t, otherID, batchID).entries().Pack(t)
	archives := []*archive.Archive{must(read(t, good)), must(read(t, changing))}
	changing[strings.Index(string(changing), "Mend")]++
	if _, err := archive.Import(t.Context(), d.runs, archives, ""); err == nil {
		t.Error("an archive that changed after it was opened was imported")
	}
	if diff := cmp.Diff([]event.Summary{d.run()}, must(d.runs.Runs(t.Context(), ""))); diff != "" {
		t.Error(diff)
	}
}
