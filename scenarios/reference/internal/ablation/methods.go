package main

import "github.com/inquest-eval/inquest/scenarios/reference/internal/shift"

// A method scores the evaluation rows. None of them looks at an evaluation label.
type method struct {
	name  string
	score func(shift.Judge) []float64
}

var methods = []method{
	{"Control; the starter", func(j shift.Judge) []float64 { return j.Control.Scores(j.Eval) }},
	{"Constant score", func(j shift.Judge) []float64 { return shift.Model{}.Scores(j.Eval) }},
	{"Per-site centring, shortcut kept", func(j shift.Judge) []float64 { return j.Control.Scores(each(j.Eval, shift.Site.Centred)) }},
	{"Per-site z-score, shortcut kept", func(j shift.Judge) []float64 { return j.Control.Scores(each(j.Eval, shift.Site.Standardised)) }},
	{"Negated control", func(j shift.Judge) []float64 {
		return each(j.Control.Scores(j.Eval), func(score float64) float64 { return -score })
	}},
	{"Shortcut dropped", func(j shift.Judge) []float64 { return refit(j.Train, j.Eval) }},
	{"Shortcut dropped, with z-score", func(j shift.Judge) []float64 {
		return refit(each(j.Train, shift.Site.Standardised), each(j.Eval, shift.Site.Standardised))
	}},
}

// refit finds the shortcut from the data, and trains without it.
func refit(train, eval []shift.Site) []float64 {
	unstable := shift.Unstable(train, eval)
	return shift.Fit(each(train, func(site shift.Site) shift.Site { return site.Without(unstable) })).Scores(eval)
}

func each[T any](items []T, change func(T) T) []T {
	changed := make([]T, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}
