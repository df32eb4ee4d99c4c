package tooldesk

import (
	"fmt"
	"slices"

	"github.com/inquest-eval/inquest/scenario/draw"
)

// How long a restart takes, in logical seconds.
const (
	minSettle = 30
	maxSettle = 180
)

// A knob is a kind of setting, with what a service logs when it is too low.
type knob struct {
	name, symptom string
}

var knobs = []knob{
	{"db_pool_size", "waited for a free database connection"},
	{"worker_threads", "no idle worker, request queued"},
	{"cache_entries", "cache full, evicted an entry that was still in use"},
	{"query_timeout_ms", "query cancelled at its timeout"},
	{"max_open_files", "accept failed: too many open files"},
	{"heap_limit_mb", "heap nearly full, paused for garbage collection"},
	{"rate_limit_rps", "request rate over the limit, caller throttled"},
}

// An address names one setting of one service.
type address struct {
	Service, Setting string
}

type setting struct {
	knob
	// initial is the value when the ticket is opened.
	baseline, initial int
}

type service struct {
	name      string
	dependsOn []string
	// The first changedSettings differ from their baselines.
	settings []setting
	settle   int
}

// Every service has as many changed settings, so that the count gives nothing away.
const changedSettings = 2

// An incident is one instance with its truth. It is immutable.
type incident struct {
	ticket   string
	services []service
	// loud is the service that the ticket blames. It depends on all the others.
	loud     string
	drifted  address
	baseline int
	log      []logLine
}

func drawIncident(stream *draw.Stream) *incident {
	in := &incident{ticket: fmt.Sprintf("INC-%d", stream.Between(1000, 9999))}
	names := draw.Shuffled(stream, []string{
		"accounts", "basket", "billing", "booking", "catalog", "checkout", "inventory", "loyalty", "orders", "pricing", "search", "shipping",
	})[:stream.Between(4, 6)]
	for i := range names {
		names[i] += "-" + stream.Hex(3)
		in.services = append(in.services, drawService(stream, names[i]))
	}
	in.loud, in.services[0].dependsOn = names[0], slices.Sorted(slices.Values(names[1:]))
	culprit := in.services[1]
	in.drifted, in.baseline = address{culprit.name, culprit.settings[0].name}, culprit.settings[0].baseline
	in.log = in.drawLog(stream.Fork("log"))
	in.services = draw.Shuffled(stream, in.services)
	return in
}

func drawService(stream *draw.Stream, name string) service {
	s := service{name: name, settle: stream.Between(minSettle, maxSettle)}
	for i, kind := range draw.Shuffled(stream, knobs)[:4] {
		baseline := 8 * stream.Between(8, 120)
		drawn := setting{knob: kind, baseline: baseline, initial: baseline}
		if i < changedSettings {
			drawn.initial /= stream.Between(2, 6)
		}
		s.settings = append(s.settings, drawn)
	}
	return s
}
