package display_test

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"github.com/inquest-eval/inquest/internal/display"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/scenario"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"plain é\ttext\r\n":     "plain é\ttext\r\n",
		"\x1b]0;title\a\x1b[2J": `\x1b]0;title\x07\x1b[2J`,
		"over\rwritten\b":       `over\x0dwritten\x08`,
		"\u009b2J \x9b \u202e":  `\x9b2J ` + "\uFFFD" + ` \u202e`,
	} {
		if got := display.Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestJSONIsExactAndHoldsNoControlCharacters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a\\\"😀"), unicode.Cc, unicode.Bidi_Control)).Draw(t, "text")
		var line strings.Builder
		var decoded string
		if display.JSON(&line, text) != nil || json.Unmarshal([]byte(line.String()), &decoded) != nil || decoded != text {
			t.Fatalf("%q became %q", text, line.String())
		}
		if strings.ContainsFunc(strings.TrimSuffix(line.String(), "\n"), unicode.IsControl) {
			t.Fatalf("%q holds a control character", line.String())
		}
	})
}

func TestBatchTotalsLeaveOutWhatWouldMislead(t *testing.T) {
	run := func(outcome event.Outcome, score *int) event.Summary {
		return event.Summary{RunStarted: event.RunStarted{Label: "m"}, Outcome: &outcome, Score: score, Passed: outcome == event.Completed}
	}
	var out strings.Builder
	err := display.Batch(&out, []event.Summary{
		run(event.Completed, new(100)), run(event.GaveUp, new(51)), run(event.BudgetExhausted, new(1)), run(event.Failed, nil),
	})
	const want = "m: 1 of 3 graded runs passed; mean score 75.5; 1 ran out of budget (not in the mean); 1 not graded."
	if err != nil || !strings.Contains(out.String(), want) {
		t.Errorf("got %s, %v", &out, err)
	}
}

func TestProgressInALogIsPlainLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		progress := display.NewProgress(&log, 1)
		run := event.Summary{RunStarted: event.RunStarted{RunID: "abc", Seed: 7}, Usage: event.Usage{Turns: 3, ToolCalls: 4}}
		progress.Observe(&event.ProviderError{Message: "busy\x1b[2J", RetryMillis: 40_000}, run)
		<-time.After(45 * time.Second) // The bubble's clock.
		progress.Close()
		const want = `abc seed 7: busy\x1b[2J; trying again in 40s` + "\nabc seed 7: turn 3, 4 calls, 0.0s: waiting to retry (30s)\n"
		if log.String() != want {
			t.Errorf("got %q", log.String())
		}
	})
}

func TestTaskKeepsEachOptionOnItsOwnLine(t *testing.T) {
	cause := scenario.Choice("cause", "Why.", []scenario.Option{{Name: "drift", Meaning: "it moved"}, {Name: "typo", Meaning: "a slip"}})
	tool := scenario.Tool{Name: "blame", Params: []scenario.Param{cause}}
	var out strings.Builder
	err := display.Task(&out, "run", &event.RunPrepared{Tools: []event.Tool{{Name: tool.Name, Schema: tool.Schema()}}})
	if want := "  - cause (string): Why.\n    drift: it moved\n    typo: a slip\n"; err != nil || !strings.Contains(out.String(), want) {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
