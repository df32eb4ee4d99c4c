package process

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestExcerptKeepsBothEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kept := excerpt{limit: rapid.IntRange(1, 40).Draw(t, "limit")}
		writes := rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(t, "writes")
		for _, data := range writes {
			_, _ = kept.Write(data)
		}
		all, got := slices.Concat(writes...), kept.output()
		size := len(got.Head) + len(got.Tail)
		if size != min(len(all), kept.limit) || got.Omitted != int64(len(all)-size) || got.Omitted == 0 && len(got.Tail) > 0 ||
			!bytes.HasPrefix(all, got.Head) || !bytes.HasSuffix(all, got.Tail) {
			t.Fatalf("got %+v of %v", got, all)
		}
	})
}
