package judge

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/reasoning"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/director"
	"github.com/inquest-eval/inquest/scenario/ledger"
)

// A dossier is all of a log that a judge may see. It takes nothing from the events that hold
// the seed, the checks, the score or a model's reasoning.
type dossier struct {
	started *event.RunStarted
	names   *regexp.Regexp
	task    item
	ending  []item
	calls   []item
	// cited holds the refs that recorded evidence quotes.
	cited map[int]bool
	// answer is the last reply, if it was a final answer, and reports are the Markdown files.
	answer    []item
	documents Reports
	reports   []item
}

func readDossier(ctx context.Context, log store.Reader, runID string) (*dossier, error) {
	d := &dossier{cited: map[int]bool{}, documents: Reports{}}
	for e, err := range store.Log(ctx, log, runID) {
		if err != nil {
			return nil, err
		}
		payload, err := e.Decode()
		if err == nil {
			err = d.apply(e.Seq, payload)
		}
		if err != nil {
			return nil, &event.Fault{Seq: e.Seq, Problem: err.Error()}
		}
	}
	if d.names == nil {
		return nil, errors.New("the run never began")
	}
	return d, d.readReports(ctx, log)
}

func (d *dossier) apply(seq int, payload event.Payload) (err error) {
	switch p := payload.(type) {
	case *event.RunStarted:
		d.started = p
	case *event.RunPrepared:
		d.task = item{Ref: seq, Task: p.Task}
		d.names, err = namesOf(d.started, p.Task)
	case *event.ProviderReply:
		if d.answer = nil; p.IsAnswer() {
			d.answer = []item{{Ref: seq, Untrusted: map[string]string{"final_answer": d.keep(reasoning.Strip(p.Text), reportRunes)}}}
		}
	case *event.ToolCall:
		d.addCall(seq, p)
	case *event.ToolResult:
		d.addResult(p)
	case *event.RunStopped:
		d.ending = []item{{Ref: seq, Outcome: p.Outcome}}
	}
	return err
}

// keep masks names in as much of a text as any packet could show.
func (d *dossier) keep(text string, limit int) string {
	const longestName = 200 // Cutting first saves time, and must not leave half a name in view.
	return model.Clip(d.names.ReplaceAllLiteralString(model.Clip(text, limit+longestName), "[model]"), limit)
}

func (d *dossier) addCall(ref int, call *event.ToolCall) {
	made := item{Ref: ref, Tool: call.Tool, Untrusted: map[string]string{}, part: partOf(call.Tool)}
	for name, value := range gjson.ParseBytes(call.Args).Map() {
		made.Untrusted[name] = d.keep(value.String(), parts[made.part].runes)
	}
	d.calls = append(d.calls, made)
}

func partOf(tool string) part {
	switch tool {
	case scenario.ToolFinish:
		return summaries
	case ledger.ToolHypothesis:
		return hypotheses
	case ledger.ToolEvidence:
		return evidence
	case director.ToolAct, director.ToolRollBack, director.ToolDecide, director.ToolVerify, director.ToolSnapshot:
		return decisions
	}
	return otherCalls
}

func (d *dossier) addResult(result *event.ToolResult) {
	i, found := slices.BinarySearchFunc(d.calls, result.Ref, func(call item, ref int) int { return call.Ref - ref })
	if !found {
		return
	}
	call := &d.calls[i]
	call.Refused = result.Refused
	if call.part == evidence && !call.Refused {
		d.cited[int(gjson.Parse(call.Untrusted["ref"]).Int())] = true
	}
	if call.Refused || call.part != hypotheses && call.part != evidence { // Else it only confirms the call.
		call.Untrusted["(result)"] = d.keep(result.Output, callRunes)
	}
	if call.ChangedFiles, call.WroteData = len(result.Changes), len(result.Dumps) > 0; call.part == otherCalls && (call.ChangedFiles > 0 || call.WroteData) {
		call.part = changes
	}
	d.documents.Apply(result)
}

func (d *dossier) readReports(ctx context.Context, log store.Reader) error {
	for _, file := range d.documents.Foremost(d.task.Task) {
		content, err := log.Blob(ctx, file.Blob)
		if err != nil {
			return err
		}
		d.reports = append(d.reports, item{Ref: file.Ref, Untrusted: map[string]string{
			"file": d.keep(file.Path, callRunes), "text": d.keep(string(content), reportRunes),
		}})
	}
	return nil
}
