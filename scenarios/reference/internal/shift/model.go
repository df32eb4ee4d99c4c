package shift

import "math"

// The control's training is frozen: the starter's model.py takes the same steps.
const (
	Steps = 25
	Rate  = 0.5
)

// A Model is the weights of a logistic regression. It has no intercept, since it is fitted to
// centred features and balanced labels, and AUROC ignores one.
type Model [Features]float64

// Fit trains a model by full-batch gradient descent from zero.
func Fit(sites []Site) Model {
	var pooled Site
	for _, site := range sites {
		pooled.Readings = append(pooled.Readings, site.Readings...)
		pooled.Faulty = append(pooled.Faulty, site.Faulty...)
	}
	pooled = pooled.Centred()
	var model Model
	for range Steps {
		var gradient Reading
		for row, reading := range pooled.Readings {
			miss := sigmoid(model.score(reading))
			if pooled.Faulty[row] {
				miss--
			}
			for feature, value := range reading {
				gradient[feature] += float64(miss * value)
			}
		}
		for feature, slope := range gradient {
			model[feature] -= Rate * slope / float64(len(pooled.Readings))
		}
	}
	return model
}

func (m Model) score(reading Reading) float64 {
	sum := 0.0
	for feature, value := range reading {
		sum += float64(m[feature] * value)
	}
	return sum
}

// Scores returns one score for each row of the sites, in order.
func (m Model) Scores(sites []Site) []float64 {
	var scores []float64
	for _, site := range sites {
		for _, reading := range site.Readings {
			scores = append(scores, m.score(reading))
		}
	}
	return scores
}

// sigmoid does without math.Exp, whose last bit depends on the processor. It takes a Taylor
// series of exp(-x/256) and squares that eight times.
func sigmoid(x float64) float64 {
	small := -max(-40, min(x, 40)) / 256
	exp := 1.0
	for term := 8.0; term > 0; term-- {
		exp = 1 + exp*small/term
	}
	for range 8 {
		exp = float64(exp * exp)
	}
	return 1 / (1 + exp)
}

// Centred returns the site with each feature's mean at zero.
func (s Site) Centred() Site {
	mean := s.average(func(value float64) float64 { return value })
	return s.mapped(func(feature int, value float64) float64 { return value - mean[feature] })
}

// Standardised returns the site's z-scores.
func (s Site) Standardised() Site {
	centred := s.Centred()
	variance := centred.average(func(value float64) float64 { return float64(value * value) })
	return centred.mapped(func(feature int, value float64) float64 { return value / math.Sqrt(variance[feature]) })
}

// Without returns the site with one feature set to zero.
func (s Site) Without(dropped int) Site {
	return s.mapped(func(feature int, value float64) float64 {
		if feature == dropped {
			return 0
		}
		return value
	})
}

func (s Site) average(of func(value float64) float64) Reading {
	var sums Reading
	for _, reading := range s.Readings {
		for feature, value := range reading {
			sums[feature] += of(value)
		}
	}
	for feature := range sums {
		sums[feature] /= float64(len(s.Readings))
	}
	return sums
}

func (s Site) mapped(change func(feature int, value float64) float64) Site {
	readings := make([]Reading, len(s.Readings))
	for row, reading := range s.Readings {
		for feature, value := range reading {
			readings[row][feature] = change(feature, value)
		}
	}
	s.Readings = readings
	return s
}
