package runner_test

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/store/pgtest"
	"github.com/inquest-eval/inquest/internal/store/postgres"
)

func TestARunThatWasTakenOverWritesNothingMore(t *testing.T) {
	for name, c := range map[string]struct {
		lease time.Duration
		next  move
	}{
		"a renewal finds out":   {time.Second, thinks(time.Hour, calls(ask))},
		"a reply is refused":    {time.Hour, calls(ask)},
		"a failure is not kept": {time.Hour, fails(errors.New("broken"))},
	} {
		t.Run(name, func(t *testing.T) {
			runs, err := postgres.Open(t.Context(), postgres.Config{URL: pgtest.URL(t), Dir: t.TempDir(), Lease: c.lease})
			if err != nil {
				t.Fatal(err)
			}
			defer runs.Close()
			var r *rig
			var before event.Summary
			r = newRig(t, calls(ask), func(ctx context.Context, conversation *model.Conversation) (model.Reply, error) {
				before, _ = runs.Run(ctx, r.spec.RunID)
				if _, err := runs.Pool().Exec(t.Context(), `UPDATE claims SET epoch = 'of another process'`); err != nil {
					t.Error(err)
				}
				return c.next(ctx, conversation)
			})
			r.spec.Owner = "owner"
			archives := t.TempDir()
			player, err := runner.New(r.ctx, runner.Config{Store: runs, Control: runs, Backend: &r.backend, ArchiveDir: archives})
			if err != nil {
				t.Fatal(err)
			}
			if _, err := player.Run(r.ctx, r.spec); !errors.Is(err, store.ErrClaimLost) {
				t.Errorf("the run ended with %v", err)
			}
			after, err := runs.Run(r.ctx, r.spec.RunID)
			if err != nil || after.Events != before.Events || after.Owner != "owner" {
				t.Errorf("the log went from %d to %d events, and is %q's: %v", before.Events, after.Events, after.Owner, err)
			}
			if written, _ := os.ReadDir(archives); len(written) > 0 || r.backend.open.Load() != 0 {
				t.Errorf("it left the archives %v and %d sandboxes", written, r.backend.open.Load())
			}
		})
	}
}
