package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/machine"
	"github.com/inquest-eval/inquest/internal/session"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/scenario"
)

// regrade replays a graded run whose log holds.
func (v Verifier) regrade(ctx context.Context, run event.Summary, instance *scenario.Instance, report *Report) error {
	if _, err := v.Backend.Prepare(ctx, v.Progress); err != nil {
		return err
	}
	r := &replay{instance: instance, blob: func(digest event.Digest) ([]byte, error) { return v.Store.Blob(ctx, digest) }}
	for e, err := range store.Log(ctx, v.Store, run.RunID) {
		if err != nil {
			return err
		}
		payload, err := e.Decode()
		if err != nil {
			return err
		}
		if _, checked := payload.(*event.RunChecked); checked {
			if r.freshChecks, err = v.checkAgain(ctx, r); err != nil {
				return err
			}
		}
		if err := r.apply(payload); err != nil {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return &event.Fault{Seq: e.Seq, Problem: err.Error()}
		}
	}
	if r.gradedEarly {
		report.note("The checks that ran before its last step are taken from the log.")
	}
	return nil
}

// A replay rebuilds a run's world, from events that have followed a [course]. Each of its errors
// says why an event cannot be true.
type replay struct {
	instance *scenario.Instance
	blob     func(event.Digest) ([]byte, error)
	session  *session.Session
	history  machine.History
	// gradedEarly is set once a call has run hidden checks.
	gradedEarly bool

	reply *event.ProviderReply
	call  *event.ToolCall
	// answered is set once the gate has accepted a final answer.
	answered    bool
	freshChecks []scenario.Check
	checked     *event.RunChecked
}

func (r *replay) apply(payload event.Payload) (err error) {
	switch p := payload.(type) {
	case *event.RunPrepared:
		if p.Task != r.instance.Task {
			return errors.New("its task is not the one that the scenario generates for this seed")
		}
		r.session, err = session.New(r.instance, p.NoticeTag)
	case *event.ProviderRequest:
		if r.answered {
			return errors.New("it comes after the gate accepted a final answer")
		}
	case *event.ProviderReply:
		r.reply, r.answered = p, p.IsAnswer() && r.session.Gaps() == ""
	case *event.ToolCallInvalid:
		if !r.reply.Truncated && !slices.ContainsFunc(r.reply.Calls, r.isInvalid) {
			return errors.New("it rejects calls that are all valid")
		}
	case *event.ToolCall:
		r.call = p
		_, err = r.session.Validate(event.Call{Tool: p.Tool, Arguments: string(p.Args)})
	case *event.ToolResult:
		r.history.Apply(p)
		r.gradedEarly = r.gradedEarly || r.session.Grades(r.call.Tool) && len(p.Recorded) > 0
		step, err := r.session.Replay(r.call, p, r.blob)
		outcome, _ := session.Ending(step)
		r.answered = outcome == event.Completed
		return err
	case *event.RunStopped:
		if r.answered != (p.Outcome == event.Completed) {
			return fmt.Errorf("it says that the run ended as %s, and the gate says otherwise", p.Outcome)
		}
	case *event.RunChecked:
		r.checked = p
		return compareChecks(p.Checks, r.freshChecks)
	case *event.RunFinished:
		if p.Scorecard != nil {
			return r.finish(p)
		}
	}
	return err
}

func (r *replay) isInvalid(call event.Call) bool {
	_, err := r.session.Validate(call)
	return err != nil
}

// compareChecks leaves out each check's detail, which may quote a timing or a process id.
func compareChecks(stored, fresh []scenario.Check) error {
	if len(stored) != len(fresh) {
		return fmt.Errorf("it holds %d hidden checks, and the scenario has %d", len(stored), len(fresh))
	}
	for i, was := range stored {
		if now := fresh[i]; was.ID != now.ID || was.Passed != now.Passed || was.Value != now.Value || !slices.Equal(was.Failing, now.Failing) {
			return fmt.Errorf("the hidden check %s comes out differently: the log has %s, and running it again gives %s (the log is false, or the agent's code is not deterministic)",
				now.ID, verdict(was), verdict(now))
		}
	}
	return nil
}

func verdict(check scenario.Check) string {
	switch {
	case check.Value != 0:
		return fmt.Sprintf("the value %v", check.Value)
	case check.Passed:
		return "a pass"
	case len(check.Failing) > 0:
		return fmt.Sprintf("a failure of %v", check.Failing)
	}
	return "a failure"
}

func (r *replay) finish(finished *event.RunFinished) error {
	if total := r.session.Score(r.freshChecks).Total(); total != finished.Scorecard.Total() {
		return fmt.Errorf("it gives a score of %d, but the log earns %d", finished.Scorecard.Total(), total)
	}
	// The stored checks are used here, since a scorecard may quote their details.
	if !sameOnceStored(r.session.Score(r.checked.Checks), *finished.Scorecard) {
		return errors.New("its scorecard has the right total, but is not the one that the log earns")
	}
	return nil
}

// sameOnceStored reports whether storing the fresh scorecard would give the stored one.
func sameOnceStored(fresh, stored scenario.Scorecard) bool {
	encode := func(card scenario.Scorecard) []byte {
		encoded, _ := json.Marshal(card) // Strings and integers always encode.
		return encoded
	}
	var roundTripped scenario.Scorecard
	return json.Unmarshal(encode(fresh), &roundTripped) == nil && bytes.Equal(encode(roundTripped), encode(stored))
}
