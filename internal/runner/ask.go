package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
)

const (
	maxAttempts = 8
	// maxRetryAfter is the longest wait that a provider can ask for. Past it the run fails, and so
	// holds no sandbox until it is resumed.
	maxRetryAfter = 15 * time.Minute
)

// ask tries for the agent's next turn. Every attempt is an event and counts as a request. It
// returns no error, and logs no turn, if the loop must first look at the budgets or a compaction.
func (r *run) ask(ctx context.Context) error {
	if err := r.compactIfDue(ctx); err != nil {
		return err
	}
	request, err := r.model.Request(&r.conversation)
	if err != nil {
		return err
	}
	logged := event.ProviderRequest{Turn: int(r.journal.Summary().Usage.Turns) + 1, Size: len(request.Body)}
	if r.isModel() {
		logged.Digest, logged.Context = event.Sum(request.Body), r.meter.Size(&r.conversation)
	}
	first := cmp.Or(r.config.FirstRetry, time.Second)
	delays := backoff.ExponentialBackOff{InitialInterval: first, RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: 60 * first}
	for try := 1; ; try++ {
		if err := r.waitForAccount(ctx); err != nil {
			return err
		}
		logged.Attempt = r.tally.attempts + 1
		if err := r.log(ctx, &logged); err != nil {
			return err
		}
		sent := r.clock.elapsed()
		reply, failure := r.send(ctx, request)
		if failure == nil {
			return r.logReply(ctx, reply)
		}
		if _, pauses := errors.AsType[*pause](failure); pauses || ctx.Err() != nil {
			return failure
		}
		if r.timeLeft() <= 0 {
			return nil
		}
		if model.KindOf(failure) == event.FailureTransient {
			r.clock.rewind(sent) // An outage, and a stall above all, is not the agent's time.
		}
		if again, err := r.recoverFrom(ctx, failure, reply.Tokens, try, delays.NextBackOff()); !again {
			return err
		}
	}
}

// send makes one attempt, which ends at the time limit. A pause waits for a model's reply, which
// is paid for, and not for a person's.
func (r *run) send(ctx context.Context, request model.Request) (model.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, r.timeLeft())
	defer cancel()
	if r.isModel() {
		return request.Send(ctx)
	}
	defer context.AfterFunc(r.orders.pausing, cancel)()
	reply, err := request.Send(ctx)
	for err == nil && reply.Declares != nil {
		if err = r.log(ctx, reply.Declares); err == nil {
			reply, err = request.Send(ctx)
		}
	}
	if err != nil && ctx.Err() != nil {
		err = cmp.Or(r.orders.paused(), err)
	}
	return reply, err
}

// recoverFrom logs a failed attempt, and reports whether to send the same request again.
func (r *run) recoverFrom(ctx context.Context, failure error, tokens event.Tokens, try int, delay time.Duration) (again bool, err error) {
	logged := &event.ProviderError{Kind: model.KindOf(failure), Message: failure.Error(), Tokens: tokens}
	transient, again := errors.AsType[*model.TransientError](failure)
	verdict := failure
	switch {
	case !again:
	case try == maxAttempts:
		again, verdict = false, fmt.Errorf("the provider failed %d times in a row: %w", try, failure)
	case transient.RetryAfter > maxRetryAfter:
		logged.Kind = event.FailureAccount // It is a quota in all but name.
		again, verdict = false, fmt.Errorf("the provider asks for a wait of %v: %w", transient.RetryAfter.Round(time.Second), failure)
	case r.exhausted(meters...) != nil:
		again, verdict = false, nil
	default:
		delay = max(delay, transient.RetryAfter)
		logged.RetryMillis = max(delay.Milliseconds(), 1)
	}
	if err := r.log(ctx, logged); err != nil {
		return false, err
	}
	switch {
	case logged.Kind == event.FailureOverflow:
		return false, r.shrinkAfterOverflow(ctx, failure)
	case logged.Kind == event.FailurePolicy:
		return false, r.recoverFromPolicy(ctx, failure)
	case !again:
		return false, verdict
	}
	if r.sharesAccount() {
		err = r.config.Control.HoldOff(ctx, r.spec.Agent.Account, time.Now().Add(delay))
	}
	if err == nil {
		err = r.wait(ctx, delay)
	}
	return err == nil, err
}

func (r *run) sharesAccount() bool { return r.config.Control != nil && r.spec.Agent.Account != "" }

// waitForAccount backs off with the account's other runs. The jitter spreads them out again.
func (r *run) waitForAccount(ctx context.Context) error {
	for r.sharesAccount() {
		until, err := r.config.Control.HeldUntil(ctx, r.spec.Agent.Account)
		left := min(time.Until(until), maxRetryAfter)
		if err != nil || left <= 0 {
			return err
		}
		if err := r.wait(ctx, left+rand.N(min(left, 4*time.Second)/4+1)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// wait is not charged to the agent.
func (r *run) wait(ctx context.Context, delay time.Duration) error {
	r.clock.pause()
	defer r.clock.resume()
	select {
	case <-time.After(delay):
		return nil
	case <-r.orders.pausing.Done():
		return r.orders.paused()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *run) logReply(ctx context.Context, reply model.Reply) error {
	r.speaker = cmp.Or(reply.Agent, event.MainAgent)
	payload := &event.ProviderReply{
		Text: reply.Text, Calls: reply.Calls, Tokens: reply.Tokens,
		Truncated: reply.Truncated, Malformed: reply.Malformed, Continues: reply.Continues,
	}
	if reply.Native == nil {
		return r.log(ctx, payload)
	}
	blob := event.NewBlob(r.journal.Scrub(reply.Native))
	payload.Native = blob.Digest
	return r.log(ctx, payload, blob)
}
