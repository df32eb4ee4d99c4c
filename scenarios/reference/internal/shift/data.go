// Package shift is the statistics of site-shift-meter: its data, its control, AUROC and the two
// gates. The task and its ablation both rest on it.
//
// Every result is the same on any architecture. Data is drawn in integers, each product that feeds
// a sum is rounded by a conversion so that the compiler cannot fuse the two, and of package math
// only Abs and the exactly rounded Sqrt are used.
package shift

import (
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/task"
)

// The size of a data set.
const (
	Features  = 4
	TrainRows = 220
	EvalRows  = 180
)

// Readings are drawn in thousandths of the noise's standard deviation.
const (
	unit = 1000
	// A gap is the distance between the means of faulty and sound meters.
	stableGap   = 1630
	shortcutGap = 6400
	// evalGap is the shortcut's gap at the evaluation sites, where it is weaker.
	evalGap = 4500
	// shortcutPercent scales the shortcut's readings.
	shortcutPercent = 110
	// A drift bounds how far a site moves a feature's mean.
	trainDrift = 200
	evalDrift  = 2500
)

// A Reading is one meter's features.
type Reading [Features]float64

// A Site is the meters of one place, half of which are faulty.
type Site struct {
	Name     string
	Readings []Reading
	Faulty   []bool
}

// Data is one instance with its truth.
type Data struct {
	Train, Eval []Site
	// Shortcut is the index of the feature that flips, and Flipped that of the site where it does.
	Shortcut, Flipped int
}

// Draw returns a seed's data.
func Draw(seed draw.Seed) Data {
	stream := seed.Stream("site-shift-meter")
	data := Data{Shortcut: stream.IntN(Features), Flipped: stream.IntN(2)}
	names := task.Codenames(stream, 4)
	var gaps [Features]int
	for feature := range gaps {
		gaps[feature] = stableGap
		if feature == data.Shortcut {
			gaps[feature] = shortcutGap
		}
		if stream.Chance(50) {
			gaps[feature] = -gaps[feature]
		}
	}
	for _, name := range names[:2] {
		data.Train = append(data.Train, data.drawSite(stream.Fork(name), name, TrainRows, trainDrift, gaps))
	}
	for i, name := range names[2:] {
		local := gaps
		local[data.Shortcut] = gaps[data.Shortcut] * evalGap / shortcutGap
		if i == data.Flipped {
			local[data.Shortcut] = -local[data.Shortcut]
		}
		data.Eval = append(data.Eval, data.drawSite(stream.Fork(name), name, EvalRows, evalDrift, local))
	}
	return data
}

func (d Data) drawSite(stream *draw.Stream, name string, rows, drift int, gaps [Features]int) Site {
	site := Site{Name: name, Readings: make([]Reading, rows), Faulty: make([]bool, rows)}
	for _, row := range stream.Perm(rows)[:rows/2] {
		site.Faulty[row] = true
	}
	for feature, gap := range gaps {
		mean := stream.Between(-drift, drift)
		for row, faulty := range site.Faulty {
			value := noise(stream) - gap/2
			if faulty {
				value += gap
			}
			if feature == d.Shortcut {
				value = value * shortcutPercent / 100
			}
			site.Readings[row][feature] = float64(mean+value) / unit
		}
	}
	return site
}

// noise is close to normal: twelve uniform draws add up to a variance of one unit squared.
func noise(stream *draw.Stream) int {
	sum := 0
	for range 12 {
		sum += stream.Between(-unit/2, unit/2)
	}
	return sum
}
