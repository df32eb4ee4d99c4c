package main

import (
	"math"

	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/shift"
)

const (
	seeds           = 200
	scoringsPerSeed = 25
)

// An ablation has one row for each method, and a last one for random scorings.
type ablation struct {
	Seeds int
	Rows  []row
}

// A row sums up one method's results.
type row struct {
	Name                           string
	Flipped, Steady                sample
	Count, NaivePasses, RealPasses int
}

func (r *row) add(result shift.Result) {
	r.Count++
	r.Flipped, r.Steady = append(r.Flipped, result.Flipped), append(r.Steady, result.Steady)
	if result.PassesNaively() {
		r.NaivePasses++
	}
	if result.Passes() {
		r.RealPasses++
	}
}

func ablate() ablation {
	rows, random := make([]row, len(methods)), row{Name: "Random scores"}
	for seed := draw.Seed(1); seed <= seeds; seed++ {
		judge := shift.NewJudge(shift.Draw(seed))
		for i, m := range methods {
			rows[i].Name = m.name
			rows[i].add(judge.Measure(m.score(judge)))
		}
		chance, scores := seed.Stream("random scorings"), judge.Control.Scores(judge.Eval)
		for range scoringsPerSeed {
			random.add(judge.Measure(each(scores, func(float64) float64 { return chance.Float64() })))
		}
	}
	return ablation{Seeds: seeds, Rows: append(rows, random)}
}

// A sample is a method's AUROCs at one kind of site.
type sample []float64

// Mean is the sample's average.
func (s sample) Mean() float64 {
	sum := 0.0
	for _, value := range s {
		sum += value
	}
	return sum / float64(len(s))
}

// Deviation is the sample's standard deviation.
func (s sample) Deviation() float64 {
	mean := s.Mean()
	return math.Sqrt(sample(each(s, func(value float64) float64 { return float64((value - mean) * (value - mean)) })).Mean())
}
