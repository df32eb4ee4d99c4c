package slowbleed

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest-eval/inquest/scenario/company"
	"github.com/inquest-eval/inquest/scenario/draw"
)

var serviceNames = strings.Fields(`accounts archive billing catalog consent courier dispatch escrow inbox invoices
	journeys payouts manifest notary orders pricing quotas receipts routing search sessions tariffs tenants vault`)

// A service runs alone in a small virtual machine, with a clock, disks and ports of its own.
type service struct {
	Name, Host string
	Calls      []edge
	index      int
	zone       *time.Location
	// rate is its usual requests a second, and burst its busiest second over that.
	rate, burst float64
	// gain is how many requests fail at the gateway for each share that fails here.
	gain float64
	// background is the share of its requests that has always failed, and that callers absorb.
	background float64
	// median and tail are its 50th and 99th percentiles of latency when at ease, in milliseconds.
	median, tail float64
	// crowding is how much longer its host's other tenants have made that tail since the baseline.
	crowding float64
	// essential is its traffic in a brownout, and catchUp its traffic afterwards, over the usual.
	essential, catchUp float64
	// installed lists the drop-ins that are in force.
	installed []string
	resources [kinds]*resource
}

// An edge is the calls that each request makes to another service.
type edge struct {
	To   *service
	Each float64
}

// A plot is what a seed decides.
type plot struct {
	seed    draw.Seed
	Company *company.Company
	// Services has the gateway first, and each caller before what it calls.
	Services []*service
	// Peak is the highest hour's traffic over the usual morning's.
	Peak float64
	// culprits is empty, or holds a cause that fails requests now, and then a latent one that it masks.
	culprits, lookAlikes []*resource
	// impatient is the service whose clients hang up, which the alert counts as errors.
	impatient *service
}

func newPlot(seed draw.Seed) *plot {
	p := &plot{seed: seed, Company: company.New(seed.Stream("company"))}
	stream := seed.Stream("plot")
	p.Peak = float64(stream.Between(160, 190)) / 100
	// A false alarm is cast like any other plot, so that its layout does not give it away.
	for attempt := 0; p.culprits == nil; attempt++ {
		p.layOut(stream.Fork(fmt.Sprint("layout ", attempt)))
		p.accuse(stream)
	}
	suspects := []*service{p.culprits[0].service, p.culprits[1].service}
	taken := []kind{p.culprits[0].kind, p.culprits[1].kind}
	if seed.Stream("alarm").IntN(8) == 0 {
		p.culprits, suspects, taken = nil, []*service{p.impatient, p.impatient}, nil
	}
	for _, s := range suspects {
		// No split rewards any work on the mechanisms of a later one.
		free := slices.DeleteFunc(draw.Shuffled(stream, s.resources[:]), func(r *resource) bool { return slices.Contains(taken, r.kind) || r.split > splitOf(seed) })
		r := free[max(0, slices.IndexFunc(free, func(r *resource) bool { return !r.snug }))]
		p.lookAlikes, taken = append(p.lookAlikes, r), append(taken, r.kind)
	}
	for _, r := range p.resources() {
		as := idle
		if slices.Contains(p.culprits, r) {
			as = guilty
		} else if slices.Contains(p.lookAlikes, r) {
			as = lookAlike
		}
		r.cast(stream, as, p.Peak)
	}
	return p
}

func (p *plot) layOut(stream *draw.Stream) {
	const hosts = 3
	names := draw.Shuffled(stream, serviceNames)
	names[0], p.Services = "gateway", nil
	zones := draw.Shuffled(stream, []*time.Location{time.UTC, time.FixedZone("CET", 3600), time.FixedZone("EDT", -4*3600), time.FixedZone("IST", 19800)})
	crowding := draw.Shuffled(stream, []float64{between(stream, 1, 1.2), between(stream, 1.4, 1.9), between(stream, 1.9, 2.6)})
	for i, place := range stream.Perm(stream.Between(8, 12)) {
		// No service is alone on its host, so each has another to be compared with.
		host := place % hosts
		s := &service{
			Name: names[i], Host: fmt.Sprint("hv", host+1), zone: zones[host], index: i,
			burst: between(stream, 2.4, 3.4), background: between(stream, 0.0002, 0.0008),
			crowding: crowding[host], essential: between(stream, 0.3, 0.5), catchUp: between(stream, 1.2, 1.32),
			installed: slices.Sorted(slices.Values(draw.Shuffled(stream, dropIns)[:2])),
		}
		s.median = between(stream, 12, 50)
		// Spreads differ by far more than a cause adds to one.
		usual, skew := between(stream, 1.8, 2.4), between(stream, 1, 2)
		s.tail = s.median * usual * skew * skew * skew * skew
		callers := draw.Shuffled(stream, slices.DeleteFunc(slices.Clone(p.Services), func(caller *service) bool { return len(caller.Calls) == 3 }))
		count := 1
		if i > 4 && stream.Chance(20) {
			count = 2
		}
		if i == 0 {
			s.rate, s.gain = between(stream, 400, 800), 1
		}
		for _, caller := range callers[:min(count, len(callers))] {
			each := float64(stream.Between(110, 135)) / 100
			caller.Calls = append(caller.Calls, edge{s, each})
			s.rate, s.gain = s.rate+float64(each*caller.rate), s.gain+float64(each*caller.gain)
		}
		for k := range kinds {
			s.resources[k] = newResource(stream, s, k, p.Peak)
		}
		p.Services = append(p.Services, s)
	}
}

// maxGain keeps the errors of a service well above its background.
const maxGain = 4

// accuse picks two causes of the seed's split and a harmless trail beside them, if the layout has room.
func (p *plot) accuse(stream *draw.Stream) {
	var candidates []*resource
	for _, r := range draw.Shuffled(stream, p.resources()) {
		if r.split == splitOf(p.seed) && !r.snug && r.service.index > 0 && r.service.gain <= maxGain {
			candidates = append(candidates, r)
		}
	}
	for _, first := range candidates {
		for _, second := range candidates {
			a, b := first.service, second.service
			if first.latent || !second.latent || first.kind == second.kind || b.reaches(a) {
				continue
			}
			for _, s := range draw.Shuffled(stream, p.Services) {
				if s.gain <= maxGain && s != b && !s.reaches(a) && !a.reaches(s) {
					p.culprits, p.impatient = []*resource{first, second}, s
					return
				}
			}
		}
	}
}

func (s *service) reaches(other *service) bool {
	return s == other || slices.ContainsFunc(s.Calls, func(e edge) bool { return e.To.reaches(other) })
}

// on returns the services of a host.
func (p *plot) on(host string) []*service {
	return slices.DeleteFunc(slices.Clone(p.Services), func(s *service) bool { return s.Host != host })
}

func (p *plot) resources() []*resource {
	var all []*resource
	for _, s := range p.Services {
		all = append(all, s.resources[:]...)
	}
	return all
}

// named returns the service, or nil.
func (p *plot) named(name string) *service {
	for _, s := range p.Services {
		if s.Name == name {
			return s
		}
	}
	return nil
}

// Who returns the same person for the same key.
func (p *plot) Who(key string) company.Person {
	return draw.Pick(p.seed.Stream("who "+key), p.Company.People)
}
