package git

import (
	"bytes"
	"compress/zlib"
	"io"
	"testing"

	"pgregory.net/rapid"
)

func TestZlibReadsWhatTheDeflaterWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var d deflater
		for range 3 {
			// Repeats at all distances and of all lengths reach every length and distance code.
			input := rapid.SliceOf(rapid.Byte()).Draw(t, "start")
			for range rapid.IntRange(0, 20).Draw(t, "repeats") {
				from := rapid.IntRange(0, len(input)).Draw(t, "from")
				input = append(input, input[from:min(len(input), from+rapid.IntRange(0, 600).Draw(t, "length"))]...)
				input = append(input, bytes.Repeat([]byte{rapid.Byte().Draw(t, "fill")}, rapid.IntRange(0, 20000).Draw(t, "gap"))...)
			}
			reader, err := zlib.NewReader(bytes.NewReader(d.appendZlib(nil, input)))
			if err != nil {
				t.Fatal(err)
			}
			if output, err := io.ReadAll(reader); err != nil || !bytes.Equal(output, input) {
				t.Fatalf("read %d bytes of %d: %v", len(output), len(input), err)
			}
		}
	})
}
