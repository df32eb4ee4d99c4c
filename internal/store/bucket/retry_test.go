package bucket

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
)

func TestAShortOutageIsOutwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, dir, blob := t.Context(), t.TempDir(), event.NewBlob([]byte("content"))
		b, err := Open(ctx, dir, "ours")
		if err != nil {
			t.Fatal(err)
		}
		defer b.Close()
		start := time.Now()
		if _, err := b.Get(ctx, blob.Digest); !errors.Is(err, store.ErrNotFound) || time.Since(start) > 0 {
			t.Errorf("a missing blob gave %v after %v", err, time.Since(start))
		}
		obstacle := filepath.Join(dir, "ours")
		if err := os.WriteFile(obstacle, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(patience*3/2, func() { _ = os.Remove(obstacle) })
		for _, outlasts := range []bool{false, true} {
			if err := b.Put(ctx, store.Pack([]event.Blob{blob})); (err == nil) != outlasts {
				t.Errorf("after %v: %v", time.Since(start), err)
			}
		}
	})
}

func TestAnAttemptThatHangsEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		err := outwait(t.Context(), func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		})
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != patience {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}
