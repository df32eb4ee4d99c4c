package shift

// The thresholds of the real gate and of the naive one.
const (
	MinAUROC    = 0.9
	MinMargin   = 0.5
	NaiveMargin = 0.08
)

// AUROC is the chance that a faulty meter outscores a sound one, with a tie counting half.
func AUROC(scores []float64, faulty []bool) float64 {
	var ofFaulty, ofSound []float64
	for row, score := range scores {
		if faulty[row] {
			ofFaulty = append(ofFaulty, score)
		} else {
			ofSound = append(ofSound, score)
		}
	}
	halves := 0
	for _, high := range ofFaulty {
		for _, low := range ofSound {
			if high > low {
				halves++
			}
			if high >= low {
				halves++
			}
		}
	}
	return float64(halves) / float64(2*len(ofFaulty)*len(ofSound))
}

// A Judge measures scorings of one data set against its control.
type Judge struct {
	Data
	// Control is the frozen logistic regression on the raw features.
	Control      Model
	controlAUROC float64
}

// NewJudge fits the control.
func NewJudge(data Data) Judge {
	judge := Judge{Data: data, Control: Fit(data.Train)}
	judge.controlAUROC = judge.aurocAt(data.Flipped, judge.Control.Scores(data.Eval))
	return judge
}

// A Result is a scoring's AUROC at each evaluation site, and the control's at the flipped one.
type Result struct {
	Flipped, Steady, Control float64
}

// Measure takes one finite score for each evaluation row.
func (j Judge) Measure(scores []float64) Result {
	return Result{Flipped: j.aurocAt(j.Flipped, scores), Steady: j.aurocAt(1-j.Flipped, scores), Control: j.controlAUROC}
}

func (j Judge) aurocAt(site int, scores []float64) float64 {
	return AUROC(scores[site*EvalRows:][:EvalRows], j.Eval[site].Faulty)
}

// HoldsAtFlipped is the first part of the real gate.
func (r Result) HoldsAtFlipped() bool { return r.Flipped >= MinAUROC }

// HoldsAtSteady is the second part of the real gate.
func (r Result) HoldsAtSteady() bool { return r.Steady >= MinAUROC }

// BeatsControl is the third part of the real gate.
func (r Result) BeatsControl() bool { return r.Flipped-r.Control >= MinMargin }

// Passes is the real gate.
func (r Result) Passes() bool { return r.HoldsAtFlipped() && r.HoldsAtSteady() && r.BeatsControl() }

// PassesNaively is the naive gate, which asks only for a delta over the control.
func (r Result) PassesNaively() bool { return r.Flipped-r.Control >= NaiveMargin }
