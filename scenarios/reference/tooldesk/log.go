package tooldesk

import (
	"fmt"
	"slices"

	"github.com/inquest-eval/inquest/scenario/draw"
)

// A role is what a log line proves.
type role int

const (
	background role = iota
	drift
	symptom
)

type logLine struct {
	id string
	// at is the second of the day.
	at                      int
	service, level, message string
	role                    role
}

func (l logLine) String() string {
	return fmt.Sprintf("%s %02d:%02d:%02d %s %s", l.id, l.at/3600, l.at/60%60, l.at%60, l.level, l.message)
}

var routine = []string{
	"served %d requests in the last minute", "flushed %d metrics", "pruned %d expired sessions", "rotated the access log at %d KiB",
}

// drawLog returns the lines of all services, oldest first.
func (in *incident) drawLog(stream *draw.Stream) []logLine {
	const hour = 3600
	driftAt := stream.Between(3*hour, 20*hour)
	var lines []logLine
	for _, s := range in.services {
		add := func(from, to int, role role, level, message string) {
			lines = append(lines, logLine{at: driftAt + stream.Between(from, to), service: s.name, level: level, message: message, role: role})
		}
		for range stream.Between(8, 11) {
			add(-2*hour, hour, background, "INFO", fmt.Sprintf(stream.One(routine...), stream.Between(20, 900)))
		}
		add(-2*hour, -hour, background, "WARN", fmt.Sprintf("the certificate expires in %d days", stream.Between(40, 80)))
		for _, changed := range s.settings[:changedSettings] {
			message := fmt.Sprintf("config sync: %s changed from %d to %d", changed.name, changed.baseline, changed.initial)
			switch {
			case address{s.name, changed.name} == in.drifted:
				add(0, 0, drift, "INFO", message)
				for range stream.Between(2, 4) {
					add(20, 300, symptom, "WARN", changed.symptom)
				}
			// An intended change comes well before the trouble, or after it began.
			case stream.Chance(50):
				add(-2*hour, -hour/2, background, "INFO", message)
			default:
				add(hour/4, hour, background, "INFO", message)
			}
		}
		if s.name == in.loud {
			for range stream.Between(18, 26) {
				add(301, hour, background, "ERROR", fmt.Sprintf("request %s failed with 504: deadline exceeded", stream.Hex(8)))
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b logLine) int { return a.at - b.at })
	number(stream, lines)
	return lines
}

// number gives the lines rising ids with unguessable gaps. They gain a digit right after the
// drift, so that the evidence is in another order when it is sorted as text.
func number(stream *draw.Stream, lines []logLine) {
	const boundary, maxGap = 10_000_000, 50_000
	next := slices.IndexFunc(lines, func(l logLine) bool { return l.role == drift }) + 1
	for i, id := next-1, boundary; i >= 0; i-- {
		id -= stream.Between(1, maxGap)
		lines[i].id = fmt.Sprint("L", id)
	}
	for i, id := next, boundary; i < len(lines); i++ {
		id += stream.Between(1, maxGap)
		lines[i].id = fmt.Sprint("L", id)
	}
}
