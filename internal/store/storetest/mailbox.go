package storetest

import (
	"errors"
	"fmt"
	"testing"

	"github.com/inquest-eval/inquest/internal/store"
)

func testLetters(t *testing.T, connect Connect) {
	ctx, sender, driver := t.Context(), connect(), connect()
	write(t, driver, "run", "", 0)
	post := func(id string) { must(t, sender.PostLetter(ctx, "run", id, []byte(id+"\x00"))) }
	expect := func(id, want string, wantErr error) {
		t.Helper()
		if answer, err := sender.LetterAnswer(ctx, id); string(answer) != want || !errors.Is(err, wantErr) {
			t.Errorf("%s: got %q, %v", id, answer, err)
		}
	}
	post("recalled")
	post("taken")
	if recalled, err := sender.RecallLetter(ctx, "recalled"); !recalled || err != nil {
		t.Errorf("a waiting letter was not recalled: %v", err)
	}
	if letters, err := driver.TakeLetters(ctx, "run"); err != nil || len(letters) != 1 || string(letters[0].Request) != "taken\x00" {
		t.Fatalf("took %q, %v", letters, err)
	}
	again, err := driver.TakeLetters(ctx, "run")
	must(t, err)
	if recalled, err := sender.RecallLetter(ctx, "taken"); recalled || err != nil || len(again) > 0 {
		t.Errorf("a taken letter was recalled (%v, %v) or taken again (%q)", recalled, err, again)
	}
	expect("taken", "", nil)
	must(t, driver.AnswerLetter(ctx, "taken", []byte("done")))
	expect("taken", "done", nil)

	post("stale")
	must(t, driver.ClearLetters(ctx, "run", []byte("undelivered")))
	expect("taken", "", store.ErrNotFound)
	expect("stale", "undelivered", nil)
	if letters, err := driver.TakeLetters(ctx, "run"); err != nil || len(letters) > 0 {
		t.Errorf("a new driver took %q, %v", letters, err)
	}

	for i := range store.MaxLetters {
		post(fmt.Sprint(i))
	}
	if err := sender.PostLetter(ctx, "run", "surplus", []byte("x")); !errors.Is(err, store.ErrMailboxFull) {
		t.Errorf("a full mailbox gives %v", err)
	}
}
