package slowbleed

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/git"
)

// dropIns are the files that may amend a service's limits, in the order in which they apply.
var dropIns = []string{"10-capacity.conf", "20-migration.conf", "30-quarter-end.conf", "40-trial.conf"}

// A grant is one of the platform's limits, as it is in force.
type grant struct {
	name  string
	value float64
}

// aside is the part of a shared limit that something else takes.
func (r *resource) aside() float64 { return math.Round(float64(r.tolerated) * r.shared) }

// ceiling is the platform's figure from which the setting's far bound follows, with one more
// from the journal, ps or the topology.
func (p *plot) ceiling(r *resource) float64 {
	far := float64(r.tolerated)
	switch r.kind {
	case descriptors, logDisk, memory:
		return r.workload
	case clock:
		return math.Round(far / float64(len(p.on(r.service.Host))))
	case lock:
		return math.Round(p.peakSyncs(r) * (1 + r.shared))
	}
	return far + r.aside()
}

// peakSyncs is how many syncs a minute the ledger makes at the peak, at its far bound.
func (p *plot) peakSyncs(r *resource) float64 {
	return 60 * r.service.rate * p.Peak / float64(r.tolerated)
}

func (p *plot) grants(s *service) []grant {
	limit := func(k kind) float64 { return s.resources[k].limit }
	ceiling := func(k kind) float64 { return p.ceiling(s.resources[k]) }
	return []grant{
		{"balancer_reset_requests", ceiling(ports)}, {"certificate_backdating_s", limit(clock)},
		{"db_role_connections", ceiling(pool)}, {"endpoint_drain_s", ceiling(resolver)},
		{"ephemeral_ports", limit(ports)}, {"index_krows", ceiling(memory)},
		{"largest_upload_mib", ceiling(descriptors)}, {"machine_cpu_pct", ceiling(cpu)},
		{"open_files", limit(descriptors)}, {"partner_retries_per_s", limit(retries)},
		{"resolver_queries_per_s", limit(resolver)}, {"shipper_pass_mib", ceiling(logDisk)},
		{"time_server_gap_min", ceiling(clock)}, {"volume_syncs_per_min", ceiling(lock)},
	}
}

// limitFiles spreads a service's limits over limits.conf and its drop-ins. The figure in force is
// in the last installed file that has one, and every other is stale or was never installed.
func (p *plot) limitFiles(s *service) []git.Edit {
	const base = "limits.conf"
	stream, texts := p.seed.Stream("limits "+s.Name), map[string]string{}
	files, installed := append([]string{base}, dropIns...), append([]string{base}, s.installed...)
	for _, g := range p.grants(s) {
		inForce := stream.IntN(len(installed))
		for _, file := range files {
			value, layer := g.value, slices.Index(installed, file)
			if layer > inForce || layer != inForce && file != base && stream.Chance(50) {
				continue
			}
			if layer != inForce {
				value *= draw.Pick(stream, []float64{between(stream, 0.75, 0.88), between(stream, 1.15, 1.35)})
			}
			if g.name == "open_files" {
				value = 1024 * math.Round(value/1024)
			}
			texts[file] += fmt.Sprintf("%s = %.0f\n", g.name, value)
		}
	}
	var edits []git.Edit
	for _, file := range files {
		path := file
		if file != base {
			path = "limits.d/" + file
		}
		edits = append(edits, git.Write(strings.Join([]string{"services", s.Name, path}, "/"), "[Limits]\n"+texts[file]))
	}
	return edits
}
