package tape_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-eval/inquest/internal/audit/tape"
	"github.com/inquest-eval/inquest/internal/event"
)

func TestCitationsFollowTheNewRefs(t *testing.T) {
	var recorded tape.Tape
	for i, args := range []string{`{}`, `{}`, `{"ref":10,"limit":10,"note":"see ref 10 and ref 20","quote":"ref 10"}`} {
		recorded.Note(&event.ToolCall{Tool: "tool", Args: []byte(args)})
		recorded.Note(&event.ToolResult{Ref: 10 * (i + 1)})
	}
	if diff := cmp.Diff(map[int]bool{10: true, 20: true}, recorded.Cited()); diff != "" {
		t.Error(diff)
	}
	var last []byte
	tape.Tape{recorded[0], recorded[2]}.Play(func(step tape.Step) int {
		last, _ = json.Marshal(step.Args)
		return 7
	})
	if want := `{"limit":10,"note":"see ref 7 and ref 1","quote":"ref 10","ref":7}`; string(last) != want {
		t.Errorf("with its second step dropped, the third is %s", last)
	}
}
