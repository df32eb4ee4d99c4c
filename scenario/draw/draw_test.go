package draw_test

import (
	"testing"

	"github.com/inquest-eval/inquest/scenario/draw"
)

func TestStreamsDependOnSeedAndPartAlone(t *testing.T) {
	used := draw.Seed(7).Stream("cells")
	used.Hex(100)
	if used.Fork("x").Hex(16) != draw.Seed(7).Stream("cells").Fork("x").Hex(16) {
		t.Error("drawing from a stream changed its fork")
	}
	seen := map[string]bool{}
	for _, stream := range []*draw.Stream{draw.Seed(7).Stream("a"), draw.Seed(7).Stream("b"), draw.Seed(8).Stream("a"), draw.Seed(7).Stream("a").Fork("a")} {
		seen[stream.Hex(16)] = true
	}
	if len(seen) != 4 {
		t.Errorf("streams coincide: %v", seen)
	}
}

func TestBetweenReachesBothEnds(t *testing.T) {
	stream, seen := draw.Seed(1).Stream(""), map[int]bool{}
	for range 100 {
		seen[stream.Between(3, 5)] = true
	}
	if len(seen) != 3 || !seen[3] || !seen[5] {
		t.Errorf("drew %v", seen)
	}
}
