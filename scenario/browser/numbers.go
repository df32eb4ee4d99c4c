package browser

import (
	"fmt"

	"github.com/inquest-eval/inquest/scenario/draw"
)

// Numbers returns n distinct document numbers.
func Numbers(stream *draw.Stream, kind Kind, n int) []string {
	prefix := map[Kind]string{Wiki: "KB", Issue: "OPS", Spec: "RS", Erratum: "ERR", Postmortem: "INC", Chat: "THR"}[kind]
	low := 10000
	if kind == Erratum {
		low = 100000
	}
	var out []string
	seen := map[int]bool{}
	for len(out) < n {
		if v := stream.Between(low, 10*low-1); !seen[v] {
			seen[v] = true
			out = append(out, fmt.Sprintf("%s-%d", prefix, v))
		}
	}
	return out
}
