package audit

import (
	"slices"
	"strings"
	"testing"

	"github.com/inquest-eval/inquest/scenario"
)

func TestAnInstanceMustFitWellWithinTheSandbox(t *testing.T) {
	megabyte := []scenario.File{{Data: make([]byte, 1<<20)}}
	if faults := sizeFaults("it", slices.Repeat(megabyte, 384)); len(faults) > 0 {
		t.Errorf("a quarter of the workspace gives %q", faults)
	}
	for want, files := range map[string][]scenario.File{
		"takes 385 MiB":   slices.Repeat(megabyte, 385),
		"has 50001 files": make([]scenario.File, maxFiles+1),
	} {
		if faults := sizeFaults("it", files); len(faults) != 1 || !strings.Contains(faults[0], want) {
			t.Errorf("got %q, want %q", faults, want)
		}
	}
}
