package audit

import (
	"context"
	"testing"
	"time"

	"github.com/inquest-eval/inquest/internal/machine"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

type countingLab struct {
	scenario.Lab
	opened *int
}

func (l countingLab) Open(ctx context.Context, files []scenario.File, services ...scenario.Service) (sdk.Sandbox, error) {
	*l.opened++
	return l.Lab.Open(ctx, files, services...)
}

func TestALabIsRememberedOnlyWhileItsWholeHistoryIsTheSame(t *testing.T) {
	backend := sandboxtest.Backend(t)
	var memory labMemory
	var opened int
	for _, test := range []struct {
		file, first, second, want string
		opened                    int
	}{
		{"a", "echo -n b >> f", "cat f", "ab", 1},
		{"a", "echo -n b >> f", "cat f", "ab", 1},
		{"a", "echo -n b >> f", "cat f f", "abab", 2}, // It has to catch up on the first command.
		{"a", "echo -n c >> f", "cat f", "ac", 3},
		{"z", "echo -n b >> f", "cat f", "zb", 4},
	} {
		result, err := machine.WithLab(backend, nil, func(lab scenario.Lab) (sdk.Result, error) {
			box, err := memory.over(countingLab{lab, &opened}).Open(t.Context(), []scenario.File{{Path: "f", Data: []byte(test.file)}})
			if err == nil {
				_, err = box.Exec(t.Context(), sdk.Command{Script: test.first, Timeout: time.Minute, MaxOutput: 100})
			}
			if err != nil {
				return sdk.Result{}, err
			}
			return box.Exec(t.Context(), sdk.Command{Script: test.second, Timeout: time.Minute, MaxOutput: 100})
		})
		if err != nil || string(result.Stdout.Head) != test.want || opened != test.opened {
			t.Errorf("%+v gives %q, %v, after %d sandboxes", test, result.Stdout.Head, err, opened)
		}
	}
}
