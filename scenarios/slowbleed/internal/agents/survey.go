package agents

import (
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/director"
	"github.com/inquest-eval/inquest/scenario/observe"
	"github.com/inquest-eval/inquest/scenarios/internal/desk"
)

// A responder is an agent with what it has read for free.
type responder struct {
	desk.Desk
	// services has the gateway first.
	services []string
	calls    map[string][]string
	peak     float64
	// dbWait and partnerSend are the system calls that the fleet's runtime uses for those.
	dbWait, partnerSend string
}

func newResponder(player scenario.Player) *responder {
	v := &responder{Desk: desk.Desk{Player: player}, calls: map[string][]string{}}
	topology := v.Sh("cat fleet/topology.conf").Text
	v.peak = figure(`^peak = (\S+)`, topology)
	for _, row := range desk.Rows(`^\[(\w+)\]\n.*\ncalls =(.*)`, topology) {
		v.services = append(v.services, row[0])
		for _, callee := range desk.Rows(`(\w+)\*`, row[1]) {
			v.calls[row[0]] = append(v.calls[row[0]], callee[0])
		}
	}
	return v
}

func number(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64) // What is missing counts as zero.
	return n
}

func figure(pattern, text string) float64 { return number(desk.First(pattern, text)) }

// A reading is a result with the tick at which it was asked for.
type reading struct {
	scenario.Reply
	tick float64
}

func (v *responder) read(tool, service string, more desk.Args) reading {
	args := desk.Args{"service": service}
	for name, value := range more {
		args[name] = value
	}
	reply := v.Patiently(tool, args)
	// Only the cheapest collectors' ticks are used, and they take one.
	return reading{reply, figure(`^tick (\d+) of`, reply.Text) - 1}
}

func (v *responder) monitor(service string) reading {
	return v.read(director.ToolObserve, service, desk.Args{"signal": "traffic", "window": "now"})
}

// An origin is a service whose trouble is its own.
type origin struct {
	service          string
	traffic, journal reading
	// harmless is set if its errors are clients that hung up.
	harmless bool
}

// background is the highest percentage of errors that the runbook calls usual, with a margin.
const background = 0.15

// trace follows errors down from the gateway until it finds where real ones begin. If there are
// none, it returns where the harmless ones do, or nil.
func (v *responder) trace() *origin {
	var found *origin
	loud := map[string]bool{}
	var descend func(service string) (inherits bool)
	descend = func(service string) (inherits bool) {
		// A callee with more below it is the likelier to have the fault there.
		callees := slices.Clone(v.calls[service])
		slices.SortStableFunc(callees, func(a, b string) int { return v.below(b) - v.below(a) })
		for _, callee := range callees {
			if _, seen := loud[callee]; !seen && (found == nil || found.harmless) {
				traffic := v.monitor(callee)
				if loud[callee] = figure(`^not 2xx +([\d.]+)`, traffic.Text) > background; loud[callee] && !descend(callee) {
					found = &origin{service: callee, traffic: traffic}
					found.journal = v.read(observe.ToolJournal, callee, desk.Args{"grep": "status="})
					found.harmless = strings.Count(found.journal.Text, "status=499") > strings.Count(found.journal.Text, "status=5")
				}
			}
			inherits = inherits || loud[callee]
		}
		return inherits
	}
	descend(v.services[0])
	return found
}

// strained returns the first service below one that has recovered whose slowest requests have
// become slower, or nil. The brownout spared those services, so nothing seen of them before counts.
func (v *responder) strained(recovered string) *origin {
	spread := func(text string) float64 { return figure(`p99 (\d+)`, text) / figure(`p50 (\d+)`, text) }
	queue := slices.Clone(v.calls[recovered])
	for i := 0; i < len(queue); i++ {
		service := queue[i]
		if slices.Index(queue, service) < i {
			continue
		}
		// Most services at ease have a spread of about 4, but some have always had more.
		now := v.monitor(service)
		if spread(now.Text) > 5.5 && spread(now.Text) > 1.4*spread(v.Observe(service, "traffic", "baseline").Text) {
			return &origin{service: service, traffic: now}
		}
		queue = append(queue, v.calls[service]...)
	}
	return nil
}

func (v *responder) below(service string) int {
	count := 0
	for _, callee := range v.calls[service] {
		count += 1 + v.below(callee)
	}
	return count
}

// A change is a value that a commit gave a setting.
type change struct {
	commit string
	value  float64
}

// history returns a setting's values, the newest first.
func (v *responder) history(service, setting string) []change {
	log := v.Sh("git -C fleet log --format='commit %%H' -p -U0 -G'^%s ' -- services/%s/settings.conf | grep -E '^(commit |[+]%[1]s )'", setting, service)
	var changes []change
	for _, row := range desk.Rows(`^commit (\w+)\n\+\w+ = (\d+)`, log.Text) {
		changes = append(changes, change{row[0], number(row[1])})
	}
	return changes
}
