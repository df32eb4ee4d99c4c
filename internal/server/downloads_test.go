package server

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/inquest-eval/inquest/internal/account"
)

func TestOneAccountCannotHoldEveryTransfer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(Config{Cache: filepath.Join(t.TempDir(), "cache")})
		begin := func(id string) (*scratch, error) {
			var caller account.Caller
			caller.ID = id
			return s.newScratch(context.WithValue(t.Context(), callerKey{}, caller))
		}
		var held []*scratch
		for range cap(s.transfers) {
			file, err := begin("alice")
			if problem, refused := errors.AsType[*Problem](err); !refused || problem.Code != codeBusy {
				held = append(held, file)
			}
		}
		his, err := begin("bob")
		if err != nil || len(held) != 4 || filepath.Dir(his.Name()) != s.config.Cache {
			t.Fatalf("one account holds %d, and another gets %+v, %v", len(held), his, err)
		}
		for _, file := range append(held, his) {
			file.discard()
		}
		if left := len(s.transfers) + len(s.ownTransfers.of("alice")); left > 0 {
			t.Errorf("%d turns are still held", left)
		}
	})
}
