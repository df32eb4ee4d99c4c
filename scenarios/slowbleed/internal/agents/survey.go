package agents

import (
	"math"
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
	// hosts holds the services that share each host.
	hosts [][]string
	peak  float64
	// dbWait and partnerSend are the system calls that the fleet's runtime uses for those.
	dbWait, partnerSend string
}

func newResponder(player scenario.Player) *responder {
	v := &responder{Desk: desk.Desk{Player: player}, calls: map[string][]string{}}
	topology := v.Sh("cat fleet/topology.conf").Text
	v.peak = v.findPeak()
	var hosts []string
	for _, row := range desk.Rows(`^\[(\w+)\]\nhost = (\w+)\ncalls =(.*)`, topology) {
		v.services = append(v.services, row[0])
		if !slices.Contains(hosts, row[1]) {
			hosts, v.hosts = append(hosts, row[1]), append(v.hosts, nil)
		}
		host := slices.Index(hosts, row[1])
		v.hosts[host] = append(v.hosts[host], row[0])
		for _, callee := range desk.Rows(`(\w+)\*`, row[2]) {
			v.calls[row[0]] = append(v.calls[row[0]], callee[0])
		}
	}
	return v
}

// findPeak returns the busiest hour that was no load test, over the usual morning.
func (v *responder) findPeak() float64 {
	history := v.Sh("cat fleet/calendar.md; grep ' 09:00' fleet/traffic.csv; sort -t, -k2 -nr fleet/traffic.csv | head").Text
	var highest, mornings, days float64
	for _, row := range desk.Rows(`^(\S+ \S+),(\d+)$`, history) {
		if strings.HasSuffix(row[0], "09:00") {
			mornings, days = mornings+number(row[1]), days+1
		} else if !strings.Contains(history, row[0]+" | Load test |") {
			highest = max(highest, number(row[1]))
		}
	}
	return highest * days / mornings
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
	// usual is its usual requests a second, which a service that is catching up has more than.
	usual float64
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
					found = &origin{service: callee, traffic: traffic, usual: figure(`mean (\d+)`, traffic.Text)}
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

// strained returns a service whose tail has grown by more than those of the others on its host,
// or nil. The brownout spared the fleet, so nothing seen before the recovery counts.
func (v *responder) strained(recovered string) *origin {
	for _, guests := range v.hosts {
		// Those on the way to the recovered service were not spared, and serve only for comparison.
		suspects := slices.DeleteFunc(slices.Clone(guests), func(service string) bool { return v.reaches(service, recovered) })
		if at := slices.IndexFunc(guests, func(service string) bool { return v.reaches(service, recovered) }); len(suspects) == 1 && at >= 0 {
			suspects = append(suspects, guests[at])
		}
		var worst *origin
		least, most := math.Inf(1), 0.0
		for _, service := range suspects {
			now, then := v.monitor(service), v.Observe(service, "traffic", "baseline")
			if desk.Failed(then) {
				return nil
			}
			growth := figure(`p99 (\S+)`, now.Text) / figure(`p99 (\S+)`, then.Text)
			if least = min(least, growth); growth > most {
				most, worst = growth, &origin{service: service, traffic: now, usual: figure(`mean (\d+)`, then.Text)}
			}
			if most > 1.3*least && worst.service != recovered {
				return worst
			}
		}
	}
	return nil
}

func (v *responder) reaches(from, to string) bool {
	return from == to || slices.ContainsFunc(v.calls[from], func(callee string) bool { return v.reaches(callee, to) })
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
