package main

import (
	"math"
	"slices"

	"github.com/inquest-eval/inquest/scenarios/reference/internal/shift"
)

// The layout of plot.svg, in pixels.
const (
	axisLeft  = 250
	axisWidth = 560
	firstRow  = 84
	rowHeight = 36
)

// A plot gives plot.svg its coordinates.
type plot struct {
	ablation
}

// X places an AUROC.
func (plot) X(auroc float64) int { return axisLeft + int(math.Round(auroc*axisWidth)) }

// Y places a row.
func (plot) Y(row int) int { return firstRow + row*rowHeight }

// Low and High place the ends of a sample's range.
func (p plot) Low(s sample) int  { return p.X(slices.Min(s)) }
func (p plot) High(s sample) int { return p.X(slices.Max(s)) }

// Ticks are the labelled points of the axis.
func (plot) Ticks() []float64 { return []float64{0, 0.25, 0.5, 0.75, 1} }

// NaiveGate places the naive threshold for the average control.
func (p plot) NaiveGate() int { return p.X(p.Rows[0].Flipped.Mean() + shift.NaiveMargin) }

// RealGate places the real threshold.
func (p plot) RealGate() int { return p.X(shift.MinAUROC) }
