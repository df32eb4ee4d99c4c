package shift

import (
	"math"
	"testing"

	"github.com/inquest-eval/inquest/scenario/draw"
)

func TestAUROC(t *testing.T) {
	faulty := []bool{true, true, false, false}
	for want, scores := range map[float64][]float64{
		1: {3, 4, 1, 2}, 0: {1, 2, 3, 4}, 0.5: {7, 7, 7, 7}, 0.75: {4, 2, 3, 1}, 0.875: {2, 3, 2, 1},
	} {
		if got := AUROC(scores, faulty); got != want {
			t.Errorf("AUROC(%v) = %v, want %v", scores, got, want)
		}
	}
}

func TestSigmoidAgreesWithExp(t *testing.T) {
	for x := -60.0; x <= 60; x += 0.37 {
		if got, want := sigmoid(x), 1/(1+math.Exp(-x)); math.Abs(got-want) > 1e-12 {
			t.Errorf("sigmoid(%v) = %v, want %v", x, got, want)
		}
	}
}

func TestEverySeedIsFair(t *testing.T) {
	variants := map[[2]int]bool{}
	for seed := range draw.Seed(500) {
		judge := NewJudge(Draw(seed))
		variants[[2]int{judge.Shortcut, judge.Flipped}] = true
		unlabelled := []Site{{Readings: judge.Eval[0].Readings}, {Readings: judge.Eval[1].Readings}}
		found := Unstable(judge.Train, unlabelled)
		repaired := judge.Measure(Fit([]Site{judge.Train[0].Without(found), judge.Train[1].Without(found)}).Scores(unlabelled))
		if found != judge.Shortcut || !repaired.Passes() {
			t.Errorf("seed %d: dropping feature %d for %d gives %+v", seed, found, judge.Shortcut, repaired)
		}
		if control := judge.Measure(judge.Control.Scores(unlabelled)); control.Flipped > 0.1 || !control.HoldsAtSteady() {
			t.Errorf("seed %d: the control gives %+v", seed, control)
		}
	}
	if len(variants) != 2*Features {
		t.Errorf("the seeds draw only these shortcuts and sites: %v", variants)
	}
}

// A fused multiply-add or a platform's own exp would change the last bits, which no file shows.
func TestTheControlIsTheSameToTheLastBit(t *testing.T) {
	if got, want := NewJudge(Draw(7)).Control, (Model{0.3577435439781196, -0.39371538734301337, -1.4283553312570323, 0.3069710794481757}); got != want {
		t.Errorf("the control is %#v, want %#v", got, want)
	}
}
