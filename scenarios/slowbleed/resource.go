package slowbleed

import (
	"math"

	"github.com/inquest-eval/inquest/scenario/draw"
)

// A role is the part that a resource plays in the incident.
type role int

const (
	idle role = iota
	lookAlike
	guilty
)

// A resource is one kind of resource on one service. All that the repository and the journal show
// of it is drawn before its role, which decides only how fast it is used.
type resource struct {
	mechanism
	kind    kind
	service *service
	// values is the setting's history, oldest first, and commits holds the commit that set each.
	values  []int
	commits []string
	// opening is the place in values from which all fall short of needed, if it is guilty.
	opening int
	// tolerated is how far the setting can go the relieving way before it does harm of its own.
	tolerated int
	// snug is set if that is hardly further than it is now.
	snug bool
	// latent is set if, as a cause, it would run short only at the peak.
	latent bool
	// limit is the resource's size, where the setting is not.
	limit float64
	// spike is how much more a burst takes, for a few seconds, of a resource that fills.
	spike float64
	// The far bound follows from the size of a job, or from what shares a limit with the service.
	workload, shared float64

	role role
	// needed is the value at which the resource just lasts at the peak.
	needed float64
	// For a resource that fills, room is the part of limit that a burst leaves free when it has been
	// emptied, which was age minutes before the records begin.
	room float64
	age  int
}

func between(stream *draw.Stream, low, high float64) float64 {
	// The conversion keeps a compiler from fusing the two operations on some machines.
	return low + float64((high-low)*stream.Float64())
}

func newResource(stream *draw.Stream, s *service, k kind, peak float64) *resource {
	r := &resource{mechanism: mechanisms[k], kind: k, service: s, snug: stream.Chance(30), latent: stream.Chance(50), limit: drawLimit(stream, s, k)}
	r.spike, r.workload, r.shared = r.limit*between(stream, 0.06, 0.24), float64(stream.Between(2000, 9000)), between(stream, 0.25, 0.6)
	now := float64(stream.Between(r.least, r.most))
	// Steps are measured from the present value, the relieving way.
	at := func(step float64) float64 {
		if r.raise {
			return now * step
		}
		return now / step
	}
	enough := peak * between(stream, 1.2, 1.6)
	if r.latent {
		enough = peak * between(stream, 0.68, 0.74)
	}
	tooFar := enough * between(stream, 1.25, 1.4)
	short := func() float64 { return between(stream, 0.7, 0.85*enough) }
	excessive := func() float64 { return tooFar * between(stream, 1.12, 1.5) }

	var steps []float64
	for range stream.Between(1, 2) {
		steps = append(steps, draw.Pick(stream, []func() float64{short, excessive})())
	}
	// Half of the histories hold a value that still works, so that a rollback is a fix.
	steps = append(steps, draw.Pick(stream, []float64{between(stream, 1.08*enough, tooFar/1.08), excessive()}))
	r.opening = len(steps)
	for range stream.Between(0, 2) {
		steps = append(steps, short())
	}
	for _, step := range append(steps, 1) {
		if value := int(math.Round(at(step))); len(r.values) == 0 || value != r.initial() {
			r.values = append(r.values, value)
		} else if len(r.values) < r.opening {
			r.opening--
		}
	}
	if r.snug {
		tooFar = between(stream, 1.05, 1.25)
	}
	r.needed, r.tolerated = at(enough), int(math.Round(at(tooFar)))
	return r
}

func drawLimit(stream *draw.Stream, s *service, k kind) float64 {
	switch k {
	case descriptors:
		return float64(stream.Between(8, 16) << 15)
	case logDisk: // KiB
		return float64(stream.Between(20, 80) << 20)
	case clock: // seconds
		return float64(60 * stream.Between(5, 15))
	case memory: // KiB
		return float64(stream.Between(4, 12) << 20)
	case lock: // threads
		return float64(8 * stream.Between(8, 16))
	case resolver: // queries a second
		return math.Round(s.rate*between(stream, 0.4, 0.9)/10) * 10
	case retries: // retries a second
		return math.Round(s.rate*between(stream, 2.5, 3.5)/10) * 10
	case ports:
		return float64(100 * stream.Between(20, 40))
	}
	return 0
}

// cast gives the resource its role. A latent cause and a look-alike that fill are equally full.
func (r *resource) cast(stream *draw.Stream, as role, peak float64) {
	r.role = as
	if as != guilty {
		atPeak := between(stream, 0.3, 0.6)
		if as == lookAlike {
			atPeak = between(stream, 0.82, 0.9)
		}
		if r.needed = float64(r.initial()) / atPeak; r.raise {
			r.needed = float64(r.initial()) * atPeak
		}
	}
	if !r.kind.fills() {
		return
	}
	lasts := r.needed * peak
	r.age = int(float64(r.initial()) * between(stream, 0.3, 0.7))
	switch {
	case as == idle:
		r.room = r.limit * between(stream, 0.66, 0.7)
	case as == guilty && !r.latent:
		r.age, r.room = int(lasts*between(stream, 1.02, 1.08)), r.limit*between(stream, 0.3, 0.5)
	default:
		r.room = r.limit * between(stream, 0.18, 0.24) / (1 - float64(r.age)/lasts)
	}
}

// initial returns the setting's value when the incident begins.
func (r *resource) initial() int { return r.values[len(r.values)-1] }

// pressure is demand over supply, at a value of the setting and a share of the peak's traffic.
func (r *resource) pressure(value int, ofPeak float64) float64 {
	if r.raise {
		return ofPeak * r.needed / float64(value)
	}
	return ofPeak * float64(value) / r.needed
}

// growth is what a minute adds to a resource that fills.
func (r *resource) growth(ofPeak float64) float64 { return r.room * ofPeak / r.needed }

func (r *resource) overshoots(value int) bool {
	return r.raise && value > r.tolerated || !r.raise && value < r.tolerated
}

func (r *resource) holds(value int) bool { return r.pressure(value, 1) <= 1 && !r.overshoots(value) }

// bounds returns the lowest and highest values that hold.
func (r *resource) bounds() (lowest, highest float64) {
	return min(r.needed, float64(r.tolerated)), max(r.needed, float64(r.tolerated))
}

func (r *resource) title() string { return r.cause + " on " + r.service.Name }
