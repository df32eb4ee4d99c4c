package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/sandbox"
)

// A condition is something that runs must share before they are pooled.
type condition struct {
	name, remedy string
	of           func(*event.Summary) any
}

const narrow = "narrow the runs with --batch, --since or --until"

var (
	// taskConditions hold over all runs of a scenario.
	taskConditions = []condition{
		{"scenario versions", "choose one with --scenario NAME@VERSION", func(r *event.Summary) any { return r.ScenarioVersion }},
		{"sizes", "choose one with --size", func(r *event.Summary) any { return r.Size }},
		{"maximum scores", narrow, func(r *event.Summary) any { return r.MaxScore }},
	}
	budgets = condition{"budgets", narrow, func(r *event.Summary) any { return r.Budgets }}
	// An agent that is not a model has no budget of requests or tokens by default.
	commonBudgets = condition{"budgets", narrow, func(r *event.Summary) any {
		b := r.Budgets
		b.Soft.Requests, b.Soft.Tokens, b.Hard.Requests, b.Hard.Tokens = 0, 0, 0, 0
		return b
	}}
	sandboxLimits = condition{"sandbox limits", narrow, func(r *event.Summary) any { return recordOf(r).Limits }}
	departures    = condition{"departures from the sandbox's contract", narrow, func(r *event.Summary) any { return recordOf(r).Departures }}

	// playerConditions hold within an entrant. Between entrants they are what is compared.
	playerConditions = []condition{
		{"agents", "give each its own --label, or " + narrow, func(r *event.Summary) any { return r.Agent }},
		inference,
		{"context limits", "give each its own --label, or " + narrow, func(r *event.Summary) any { return r.Context }},
	}
	inference = condition{"inference parameters", "give each its own --label, or " + narrow, parametersOf}
)

// parametersOf leaves out the server's address, which moves from night to night.
func parametersOf(run *event.Summary) any {
	if run.Inference == nil {
		return nil
	}
	parameters := struct {
		event.Inference
		// Extra is decoded, so that its layout makes no difference.
		Extra any `json:"extra,omitempty"`
	}{*run.Inference, gjson.ParseBytes(run.Inference.Extra).Value()}
	parameters.BaseURL, parameters.Inference.Extra = "", nil
	return parameters
}

func recordOf(run *event.Summary) sandbox.Account {
	var record sandbox.Account
	_ = json.Unmarshal(run.Sandbox, &record) // Runs without a record agree with each other.
	return record
}

func checkPoolable(entrants []*entrant) error {
	firsts := map[string]*event.Summary{}
	first := func(key string, run *event.Summary) *event.Summary {
		firsts[key] = cmp.Or(firsts[key], run)
		return firsts[key]
	}
	for _, e := range entrants {
		var ownFirst *event.Summary
		for _, run := range e.runs {
			if !isGraded(run) {
				continue
			}
			ownFirst = cmp.Or(ownFirst, run)
			peer := first(run.Scenario, run)
			err := agree(run.Scenario, peer, run, taskConditions...)
			if err == nil && !run.BudgetRaised {
				err = cmp.Or(agree(run.Scenario, first(run.Scenario+"\x00as started", run), run, commonBudgets),
					agree(run.Scenario, first(run.Scenario+"\x00model "+strconv.FormatBool(run.Inference != nil), run), run, budgets))
			}
			// Each distinct record is decoded only once.
			if err == nil && first(run.Scenario+"\x00"+string(run.Sandbox), run) == run {
				err = agree(run.Scenario, peer, run, sandboxLimits, departures)
			}
			if err = cmp.Or(err, agree(e.name, ownFirst, run, playerConditions...)); err != nil {
				return err
			}
		}
	}
	return nil
}

func agree(whose string, a, b *event.Summary, conditions ...condition) error {
	for _, c := range conditions {
		if difference := c.difference(a, b); difference != "" {
			return fmt.Errorf("cannot pool runs of %s with different %s: %s (runs %s and %s); %s", whose, c.name, difference, a.RunID, b.RunID, c.remedy)
		}
	}
	return nil
}

// difference words how two runs differ, or returns "".
func (c condition) difference(a, b *event.Summary) string {
	if reflect.DeepEqual(c.of(a), c.of(b)) {
		return ""
	}
	ofA, _ := json.Marshal(c.of(a)) // All of it came from JSON.
	ofB, _ := json.Marshal(c.of(b))
	return strings.Join(differingFields("", gjson.ParseBytes(ofA), gjson.ParseBytes(ofB)), ", ")
}

func differingFields(path string, a, b gjson.Result) []string {
	if a.Raw == b.Raw {
		return nil
	}
	if !a.IsObject() || !b.IsObject() {
		return []string{strings.TrimLeft(path+" "+cmp.Or(a.String(), "unset")+" against "+cmp.Or(b.String(), "unset"), ". ")}
	}
	inA, inB, either := a.Map(), b.Map(), a.Map()
	maps.Copy(either, inB)
	var fields []string
	for _, key := range slices.Sorted(maps.Keys(either)) {
		fields = append(fields, differingFields(path+"."+key, inA[key], inB[key])...)
	}
	return fields
}
