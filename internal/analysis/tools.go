package analysis

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/inquest-eval/inquest/scenario"
)

// ToolUsage is what one tool was used for.
type ToolUsage struct {
	Tool    string  `json:"tool"`
	Calls   int     `json:"calls"`
	Refused int     `json:"refused"`
	Seconds float64 `json:"seconds"`
	// OutputBytes is how much its results added to the conversation.
	OutputBytes int   `json:"output_bytes"`
	Events      []int `json:"events"`
}

type fingerprint [sha256.Size]byte

// A toolWatch follows finished calls.
type toolWatch struct {
	tools   []ToolUsage
	toolAt  map[string]int
	timings timings
	// sinceChange holds the calls since a file last changed, and reads every read_file.
	sinceChange, reads                        map[fingerprint]bool
	duplicateCalls, duplicateReads, truncated Count
	refused, earlyFinishes                    Count
	// stuck holds each tool's refusals since it last worked. Once it does, they are recovered.
	stuck     map[string][]int
	recovered []int
}

func newToolWatch() toolWatch {
	return toolWatch{
		tools: []ToolUsage{}, toolAt: map[string]int{}, stuck: map[string][]int{},
		sinceChange: map[fingerprint]bool{}, reads: map[fingerprint]bool{},
	}
}

func (w *toolWatch) observe(s step) {
	used := entry(&w.tools, w.toolAt, s.Tool)
	used.Tool, used.Events = s.Tool, append(used.Events, s.Ref)
	used.Calls++
	used.Seconds += float64(s.millis) / 1000
	used.OutputBytes += len(s.Output)
	w.timings.add(s.Ref, s.millis)
	if s.Refused {
		used.Refused++
	}
	switch {
	case s.Refused && s.Tool == scenario.ToolFinish:
		w.earlyFinishes.add(s.Ref)
	case s.Refused:
		w.refused.add(s.Ref)
		w.stuck[s.Tool] = append(w.stuck[s.Tool], s.Ref)
	default:
		w.recovered = append(w.recovered, w.stuck[s.Tool]...)
		delete(w.stuck, s.Tool)
	}
	if isTruncated(s) {
		w.truncated.add(s.Ref)
	}
	w.noteRepeats(s)
}

func (w *toolWatch) noteRepeats(s step) {
	call := fingerprintOf(s)
	if s.Tool == scenario.ToolRead && !s.Refused {
		if w.reads[call] {
			w.duplicateReads.add(s.Ref)
		}
		w.reads[call] = true
	}
	if len(s.Changes) > 0 || len(s.Dumps) > 0 {
		clear(w.sinceChange)
	}
	if w.sinceChange[call] {
		w.duplicateCalls.add(s.Ref)
	}
	w.sinceChange[call] = true
}

// fingerprintOf ignores the order and spacing of the arguments.
func fingerprintOf(s step) fingerprint {
	var args any
	_ = json.Unmarshal(s.Args, &args) // The event that holds them was decoded.
	return sha256.Sum256(fmt.Appendf(nil, "%s\x00%#v\x00%s", s.Tool, args, s.Output))
}

// The standard tools say in brackets what they left out.
var (
	middleLeftOut = regexp.MustCompile(`\n\[\.\.\. \d+ bytes left out \.\.\.\]\n`)
	endLeftOut    = regexp.MustCompile(`^\[(only the first \d+ entries|line \d+ is cut|read_file reaches only)`)
	pageShown     = regexp.MustCompile(`^\[lines (\d+) to (\d+) are shown`)
)

// isTruncated reports whether a result holds less than was asked for.
func isTruncated(s step) bool {
	remark := s.Output[strings.LastIndexByte(s.Output, '\n')+1:]
	if lines := pageShown.FindStringSubmatch(remark); lines != nil {
		return gjson.Parse(lines[2]).Int()-gjson.Parse(lines[1]).Int()+1 != gjson.GetBytes(s.Args, "limit").Int()
	}
	return endLeftOut.MatchString(remark) || middleLeftOut.MatchString(s.Output)
}

// usage returns the tools, the most used first.
func (w *toolWatch) usage() []ToolUsage {
	tools := slices.Clone(w.tools)
	slices.SortStableFunc(tools, func(a, b ToolUsage) int { return cmp.Compare(b.Calls, a.Calls) })
	return tools
}
