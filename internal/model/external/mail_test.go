package external_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/model/external"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/store/sqlite"
)

func TestMailDropsWhatNobodyWaitsFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		must := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		runs, err := sqlite.Open(t.Context(), t.TempDir())
		must(err)
		defer runs.Close()
		must(runner.Queue(t.Context(), runs, "test", []runner.Spec{{RunID: "run"}}))
		door := external.Mail{Store: runs, RunID: "run"}
		send := func(patience time.Duration) error {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			_, err := door.Send(ctx, external.Request{Tool: "echo"})
			return err
		}
		if err := send(time.Minute); !errors.Is(err, external.ErrNoSeat) {
			t.Errorf("with no seat: %v", err)
		}

		_, release, err := runs.Claim(t.Context(), "run")
		must(err)
		seat := external.Opener(door)()
		defer seat.Close()
		request, err := seat.Request(new(model.Conversation))
		must(err)
		if err := send(time.Minute); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("while the run is busy: %v", err)
		}
		release()
		if err := send(time.Minute); err == nil || errors.Is(err, external.ErrNoSeat) || errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a driver that took the call and went away gives %v", err)
		}

		<-time.After(2 * time.Second)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if reply, err := request.Send(ctx); err == nil {
			t.Errorf("an abandoned call was taken: %+v", reply)
		}
	})
}
