package store

import (
	"fmt"

	"github.com/klauspost/compress/zstd"

	"github.com/inquest-eval/inquest/internal/event"
)

// MaxBlobBytes keeps a damaged blob from unpacking without end.
const MaxBlobBytes = 256 << 20

// The options are constants and valid, and neither codec allocates until it is used.
var (
	compressor, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20),
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(MaxBlobBytes))
)

// Pack returns a blob's content as every store keeps it.
func Pack(data []byte) []byte { return compressor.EncodeAll(data, nil) }

// Unpack undoes [Pack], and checks the content against its digest.
func Unpack(digest event.Digest, packed []byte) ([]byte, error) {
	data, err := decompressor.DecodeAll(packed, nil)
	if err != nil || event.Sum(data) != digest {
		return nil, fmt.Errorf("blob %s: %w", digest, ErrCorrupt)
	}
	return data, nil
}
