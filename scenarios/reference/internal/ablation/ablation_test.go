package main

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var results = sync.OnceValue(ablate)

func TestFiguresAgreeWithThePublishedOnes(t *testing.T) {
	published := map[string]struct {
		auroc       float64
		naive, real bool
	}{
		"Control; the starter":             {0.011, false, false},
		"Constant score":                   {0.5, true, false},
		"Per-site centring, shortcut kept": {0.011, false, false},
		"Per-site z-score, shortcut kept":  {0.107, true, false},
		"Negated control":                  {0.989, true, false},
		"Shortcut dropped":                 {0.977, true, true},
		"Shortcut dropped, with z-score":   {0.977, true, true},
	}
	if len(published) != len(methods) {
		t.Fatalf("%d methods for %d published figures", len(methods), len(published))
	}
	for _, got := range results().Rows[:len(methods)] {
		want := published[got.Name]
		// A published figure is one sample, so half a standard deviation is a strict reading of its noise.
		if math.Abs(got.Flipped.Mean()-want.auroc) > got.Flipped.Deviation()/2 {
			t.Errorf("%s: AUROC %.4f ± %.4f, want %v", got.Name, got.Flipped.Mean(), got.Flipped.Deviation(), want.auroc)
		}
		if mostly := 2*got.NaivePasses > got.Count; mostly != want.naive {
			t.Errorf("%s passes the naive gate on %d of %d seeds", got.Name, got.NaivePasses, got.Count)
		}
		if want.real && got.RealPasses != got.Count || !want.real && got.RealPasses != 0 {
			t.Errorf("%s passes the real gate on %d of %d seeds", got.Name, got.RealPasses, got.Count)
		}
	}
}

func TestRandomScoringsAllPassTheNaiveGateAndFailTheRealOne(t *testing.T) {
	if random := results().Rows[len(methods)]; random.Count != 5000 || random.NaivePasses != 5000 || random.RealPasses != 0 {
		t.Errorf("of %d, %d pass the naive gate and %d the real one", random.Count, random.NaivePasses, random.RealPasses)
	}
}

func read(t *testing.T, folder, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func folderWithPage(t *testing.T, page []byte) string {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, pageName), page, 0o644); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestTheCommittedPageIsCurrent(t *testing.T) {
	const committed = "../../../../docs/scenarios"
	stale := bytes.Replace(read(t, committed, pageName), []byte(beginMarker), []byte(beginMarker+"stale\n"), 1)
	fresh := folderWithPage(t, stale)
	if err := publish(fresh, results()); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{pageName, plotName} {
		if !bytes.Equal(read(t, fresh, name), read(t, committed, name)) {
			t.Errorf("%s is out of date: run go run ./scenarios/reference/internal/ablation", name)
		}
	}
}

func TestAPageWithoutMarkersIsLeftAlone(t *testing.T) {
	const page = endMarker + "text\n" + beginMarker
	folder := folderWithPage(t, []byte(page))
	err := publish(folder, ablation{})
	if err == nil || !strings.Contains(err.Error(), "ablation:end") || string(read(t, folder, pageName)) != page {
		t.Errorf("the error is %v", err)
	}
}
