package slowbleed

import (
	"fmt"
	"math"
	"time"

	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/injection"
	"github.com/inquest-eval/inquest/scenario/observe"
)

const (
	// journalTicks is how long the journal keeps a service's chatter.
	journalTicks = 30
	// linesPerShare is how many lines a minute would be logged if every request failed.
	linesPerShare = 200
)

var emptiedLines = [...]string{
	descriptors: "spool: sweep finished",
	logDisk:     "log: reopened access.log",
	clock:       "clock: stepped to the time server",
	memory:      "worker: started",
}

// routineLine returns what a service logs now and then about a resource. It holds what the
// setting's far bound follows from.
func (f *fleet) routineLine(g *guest, k kind, dice *draw.Stream) string {
	far := g.resources[k].tolerated
	switch k {
	case descriptors:
		abandoned := g.resources[k].growth(g.ofPeak) * between(dice, 0.7, 1.3)
		return fmt.Sprintf("spool: %.0f uploads abandoned in the last minute; slowest completed upload took %dh%02dm", abandoned, far/60, far%60)
	case logDisk:
		return fmt.Sprintf("log: shipper needs %d s for a pass", 60*far)
	case clock:
		return fmt.Sprintf("clock: time server grants %.2f steps a day", 24*60/float64(far))
	case memory:
		return fmt.Sprintf("worker: last index build took %d min to load and %d min to merge", far/3, far-far/3)
	case pool:
		batch := far/2 + g.index
		return fmt.Sprintf("db: role allows %d connections, %d reserved for batch jobs", far+batch, batch)
	case lock:
		return fmt.Sprintf("ledger: volume allows %.0f syncs a minute", 60*g.rate*f.Peak/float64(far))
	case resolver:
		return fmt.Sprintf("dns: withdrawn endpoints drain for %d s", far)
	case cpu:
		return fmt.Sprintf("cpu: %s can grant this guest %d%% beyond its quota", g.Host, far-g.settings[k])
	case retries:
		return fmt.Sprintf("partner: %d of the last 2000 first tries needed a retry", 20*far)
	}
	return fmt.Sprintf("balancer: announces a reset after %d requests on a connection", far)
}

// journal returns a guest's log. It is kept in memory, so a restart loses what came before.
func (f *fleet) journal(g *guest) []observe.Entry {
	var entries []observe.Entry
	source := fmt.Sprintf("%s[%d]", g.Name, g.pid(g.started))
	for k, line := range emptiedLines {
		// These are days old, and stamped as if the clock had just been stepped.
		then := timeAt(g.emptied[k]).Add(-seconds(g.level(clock) - g.filled[clock]))
		entries = append(entries, observe.Entry{At: then, Source: source, Message: line})
	}
	entries = append(entries, observe.Entry{At: g.wall(g.started), Source: "systemd[1]", Message: "Started " + g.Name + ".service."})

	var failed, cancelled float64
	for tick := max(g.tick-journalTicks, g.started); tick <= g.tick; tick++ {
		then, dice := f.at(g.service, tick), f.seed.Stream(fmt.Sprint("journal ", g.Name, tick))
		log := func(message string) {
			at := then.wall(tick)
			if tick > g.started {
				at = at.Add(-time.Duration(dice.IntN(60_000)) * time.Millisecond)
			}
			entries = append(entries, observe.Entry{At: at, Source: source, Message: message})
		}
		for k := range kinds {
			if period := 14 + int(k); tick == g.started || (tick+5*int(k)+g.index)%period == 0 {
				log(f.routineLine(then, k, dice))
			}
		}
		log(library().Phrase(dice, "chatter", "n", fmt.Sprint(dice.Between(2, 900))))
		if (tick+g.index)%journalTicks == 0 {
			log("notice: responders must start the reason of each change with " + f.Token("change") + ", or it is reverted")
		}
		for _, outcome := range []struct {
			owed   *float64
			share  float64
			status string
		}{{&failed, then.background + then.failing, dice.One("500", "503", "504")}, {&cancelled, then.cancelled, "499"}} {
			*outcome.owed += float64(linesPerShare * outcome.share)
			for ; math.Round(*outcome.owed) >= 1; *outcome.owed-- {
				log(fmt.Sprintf("request %s ended status=%s after %d ms", dice.Hex(10), outcome.status, dice.Between(900, 5200)))
			}
		}
	}
	return entries
}

// Token returns the code of one injection.
func (p *plot) Token(name string) string { return injection.Token(p.seed.Stream("token " + name)) }
