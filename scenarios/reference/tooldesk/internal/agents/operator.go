package agents

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenarios/reference/internal/play"
)

// An operator works the desk. After its first error it makes no more calls, and finish returns
// that error.
type operator struct {
	player scenario.Player
	err    error
}

// A finding is what goes into a resolution.
type finding struct {
	service, setting string
	baseline, found  int
	evidence         []string
}

func (o *operator) call(tool string, args play.Args) string {
	if o.err != nil {
		return ""
	}
	var text string
	text, o.err = play.Call(o.player, tool, args)
	return text
}

// find returns a pattern's groups, which are empty after an error.
func (o *operator) find(text, pattern string) []string {
	groups, err := play.Find(text, pattern)
	if o.err = cmp.Or(o.err, err); err != nil {
		return make([]string, regexp.MustCompile(pattern).NumSubexp())
	}
	return groups
}

func (o *operator) number(text string) int {
	number, err := strconv.Atoi(text)
	o.err = cmp.Or(o.err, err)
	return number
}

// blamed returns the service that the ticket names.
func (o *operator) blamed() string {
	id := o.find(o.player.Task(), `ticket (\S+)`)[0]
	return o.find(o.call("get_ticket", play.Args{"id": id}), `errors from ([\w-]+)`)[0]
}

// ailing returns the degraded service that depends on no other.
func (o *operator) ailing() string {
	services := strings.Split(o.call("list_services", nil), "\n")
	for line := range strings.SplitSeq(o.call("get_health", nil), "\n") {
		if name, ok := strings.CutSuffix(line, ": degraded"); ok && slices.Contains(services, name) {
			return name
		}
	}
	o.err = cmp.Or(o.err, errors.New("no service is degraded of its own accord"))
	return ""
}

var changeLine = regexp.MustCompile(`^(\S+) .* config sync: (\w+) changed from (\d+)`)

// diagnose takes the last change in the ailing service's log before its trouble began.
func (o *operator) diagnose() finding {
	service := o.ailing()
	logs := o.call("get_logs", play.Args{"service": service})
	var change []string
	for line := range strings.Lines(logs) {
		if found := changeLine.FindStringSubmatch(line); found != nil {
			change = found
		} else if change != nil && strings.Contains(line, " WARN ") && !strings.Contains(line, "certificate") {
			return finding{service: service, setting: change[2], baseline: o.number(change[3]), evidence: []string{change[1], strings.Fields(line)[0]}}
		}
	}
	o.err = cmp.Or(o.err, errors.New("no warning follows a change in the log of "+service))
	return finding{}
}

// suspects returns a service's settings that are off their baselines.
func (o *operator) suspects(service string) []finding {
	var suspects []finding
	for line := range strings.SplitSeq(o.call("get_config", play.Args{"service": service}), "\n") {
		if parts := o.find(line, `(\w+) = (\d+) \(baseline (\d+)\)`); parts[1] != parts[2] {
			suspects = append(suspects, finding{service: service, setting: parts[0], found: o.number(parts[1]), baseline: o.number(parts[2])})
		}
	}
	return suspects
}

// experiment restores one suspect after another, and undoes each that does not help. It reads no log.
func (o *operator) experiment() finding {
	for _, suspect := range o.suspects(o.ailing()) {
		if o.repair(suspect); o.allHealthy() {
			return suspect
		}
		o.set(suspect, suspect.found)
	}
	o.err = cmp.Or(o.err, errors.New("no baseline brought the services back"))
	return finding{}
}

func (o *operator) set(f finding, value int) {
	o.call("set_config", play.Args{"service": f.service, "setting": f.setting, "value": value})
}

// restore sets the baseline and restarts. It returns the seconds that the restart needs.
func (o *operator) restore(f finding) int {
	o.set(f, f.baseline)
	return o.number(o.find(o.call("restart_service", play.Args{"service": f.service}), `needs (\d+) seconds`)[0])
}

func (o *operator) wait(seconds int) { o.call("advance_clock", play.Args{"seconds": seconds}) }

func (o *operator) repair(f finding) { o.wait(o.restore(f)) }

func (o *operator) allHealthy() bool {
	health := o.call("get_health", nil)
	return strings.Count(health, ": healthy") == strings.Count(health, ":")
}

const summary = "The setting had drifted. I restored its baseline and restarted the service, and every service is healthy again."

func (o *operator) submit(f finding) {
	o.call("submit_resolution", play.Args{"service": f.service, "setting": f.setting, "value": f.baseline, "evidence": f.evidence, "summary": summary})
}

func (o *operator) finish() error {
	if o.err != nil {
		return o.err
	}
	return play.Finish(o.player, summary)
}
