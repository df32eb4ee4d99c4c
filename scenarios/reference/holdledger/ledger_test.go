package holdledger

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-eval/inquest/scenario/draw"
)

func TestTheModelFollowsTheRules(t *testing.T) {
	got := replay([]event{
		{seq: 10, dedupe: "a:10", op: drawDown, wallet: "ann", amount: 10},
		{seq: 9, dedupe: "a:1", op: post, wallet: "ann", amount: 100},
		{seq: 11, dedupe: "a:1", op: post, wallet: "skipped", amount: 5},
		{seq: 12, dedupe: "b", op: hold, wallet: "ann", hold: "h", amount: 91},
		{seq: 13, dedupe: "c", op: hold, wallet: "ann", hold: "h", amount: 30},
		{seq: 14, dedupe: "d", op: hold, wallet: "ann", hold: "h", amount: 7},
		{seq: 15, dedupe: "e", op: move, wallet: "ann", to: "declined", amount: 61},
		{seq: 16, dedupe: "f", op: move, wallet: "ann", to: "bob", amount: 60},
		{seq: 17, dedupe: "g", op: release, hold: "h"},
		{seq: 18, dedupe: "h", op: release, hold: "h"},
		{seq: 19, dedupe: "i", op: hold, wallet: "bob", hold: "h", amount: 25},
	})
	want := map[string]*balance{"ann": {30, 0}, "bob": {35, 25}, "skipped": {}, "declined": {}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestStreamsKeepWhatTheTaskPromises(t *testing.T) {
	for seed := range draw.Seed(200) {
		for _, check := range hiddenChecks {
			events, bySeq := compose(seed.Stream(check.Check), 10, check.episodes...), map[int64]event{}
			for _, e := range events {
				if twin, seen := bySeq[e.seq]; seen && twin != e || e.op != release && e.amount < 1 {
					t.Fatalf("seed %d, %s: %+v", seed, check.Check, e)
				}
				bySeq[e.seq] = e
			}
			var held int64
			for name, b := range replay(events) {
				if held += b.Held; b.Available < 0 || b.Available+b.Held >= 1<<53 {
					t.Fatalf("seed %d, %s: %s has %+v", seed, check.Check, name, b)
				}
			}
			if held == 0 {
				t.Fatalf("seed %d, %s: nothing is held, so the starter might pass", seed, check.Check)
			}
		}
	}
}
