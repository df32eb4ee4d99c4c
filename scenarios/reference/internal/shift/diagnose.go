package shift

import "math"

// Unstable finds the shortcut as the oracle's diagnose.py does, without any label: it is the
// feature whose correlations with the others move furthest from training to evaluation.
func Unstable(train, eval []Site) int {
	var moved [Features]float64
	for _, known := range train {
		for _, fresh := range eval {
			before, after := known.correlations(), fresh.correlations()
			for a := range Features {
				for b := range Features {
					moved[a] += math.Abs(after[a][b] - before[a][b])
				}
			}
		}
	}
	furthest := 0
	for feature, distance := range moved {
		if distance > moved[furthest] {
			furthest = feature
		}
	}
	return furthest
}

func (s Site) correlations() (matrix [Features][Features]float64) {
	for _, reading := range s.Standardised().Readings {
		for a := range Features {
			for b := range Features {
				matrix[a][b] += reading[a] * reading[b] / float64(len(s.Readings))
			}
		}
	}
	return matrix
}
