package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/machine"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/session"
	"github.com/inquest-eval/inquest/internal/store"
)

// load folds in whatever the log holds, and takes an agent that is a program through its turns.
func (r *run) load(ctx context.Context) error {
	for e, err := range store.Log(ctx, r.config.Store, r.spec.RunID) {
		if err != nil {
			return err
		}
		payload, err := r.journal.Follow(e)
		if err != nil {
			return err
		}
		var native []byte
		follower, follows := r.model.(model.Follower)
		switch p := payload.(type) {
		case *event.ProviderReply:
			if r.speaker = e.Agent; follows {
				follower.Follow(ctx, &r.conversation, p)
			} else if p.Native != "" {
				native, err = r.config.Store.Blob(ctx, p.Native)
			}
		case *event.RunForked:
			if follows && !p.SameModel { // It starts from its beginning, in the world as it now is.
				r.model.Close()
				r.model = r.spec.Agent.Open()
			}
		}
		if err != nil {
			return err
		}
		r.fold(payload, native)
		r.clock.banked = time.Duration(e.ActiveMillis) * time.Millisecond
	}
	return ctx.Err()
}

// rebuildWorld starts the world and makes the log's calls again, executing nothing.
func (r *run) rebuildWorld(ctx context.Context) (history machine.History, err error) {
	if r.instance, err = r.shared.generate(ctx, r.spec.Scenario, r.config.CacheDir); err != nil {
		return history, err
	}
	if !r.tally.prepared {
		r.conversation.NoticeTag = "[notice " + randomHex(4) + "]"
	} else if r.conversation.Task != r.instance.Task {
		return history, errors.New("the log's task is not the one that this build of the scenario generates")
	}
	if r.session, err = session.New(r.instance, r.conversation.NoticeTag); err != nil {
		return history, err
	}
	r.session.Recall = func(ref int) (string, error) {
		result, err := store.First[event.ToolResult](ctx, r.config.Store, r.spec.RunID, ref)
		if result == nil {
			return "", cmp.Or(err, store.ErrNotFound)
		}
		return result.Output, nil
	}
	var call *event.ToolCall
	for e, err := range store.Log(ctx, r.config.Store, r.spec.RunID) {
		if err != nil {
			return history, err
		}
		payload, err := e.Decode()
		switch p := payload.(type) {
		case *event.ToolCall:
			call = p
		case *event.ToolResult:
			history.Apply(p)
			_, err = r.session.Replay(call, p, r.blobs(ctx))
		}
		if err != nil {
			return history, fmt.Errorf("replay event %d: %w", e.Seq, err)
		}
	}
	return history, nil
}

func (r *run) blobs(ctx context.Context) func(event.Digest) ([]byte, error) {
	return func(digest event.Digest) ([]byte, error) { return r.config.Store.Blob(ctx, digest) }
}
