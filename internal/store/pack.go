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

// A PackedBlob is a blob as every store keeps it.
type PackedBlob struct {
	Digest event.Digest
	Zstd   []byte
}

// Pack compresses blobs.
func Pack(blobs []event.Blob) []PackedBlob {
	packed := make([]PackedBlob, len(blobs))
	for i, blob := range blobs {
		packed[i] = PackedBlob{Digest: blob.Digest, Zstd: compressor.EncodeAll(blob.Data, nil)}
	}
	return packed
}

// Unpack undoes [Pack], and checks the content against its digest.
func Unpack(digest event.Digest, packed []byte) ([]byte, error) {
	data, err := decompressor.DecodeAll(packed, nil)
	if err != nil || event.Sum(data) != digest {
		return nil, fmt.Errorf("blob %s: %w", digest, ErrCorrupt)
	}
	return data, nil
}
