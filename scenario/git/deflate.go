package git

import (
	"encoding/binary"
	"hash/adler32"
	"math/bits"
)

// A deflater writes zlib streams with greedy matching and the fixed codes of RFC 1951.
//
// A library would compress better, but none promises stable output: it changes between releases,
// and block types are chosen by floating-point estimates that differ where a CPU fuses
// multiplication and addition. A pack's bytes are part of a scenario's version.
type deflater struct {
	// recent holds, by hash, where four bytes were last seen, counted over all inputs. That way
	// the entries of earlier inputs fall out of range without being cleared.
	recent   [1 << hashBits]int64
	consumed int64
}

const (
	hashBits    = 12
	minMatch    = 4
	maxMatch    = 258
	maxDistance = 32768
	endOfBlock  = 256
)

// A code is some bits in the order in which they are written, lowest first.
type code struct{ bits, length uint32 }

var symbolCodes = func() (codes [288]code) {
	for symbol := range uint32(len(codes)) {
		switch {
		case symbol < 144:
			codes[symbol] = huffman(0x30+symbol, 8)
		case symbol < 256:
			codes[symbol] = huffman(0x190+symbol-144, 9)
		case symbol < 280:
			codes[symbol] = huffman(symbol-256, 7)
		default:
			codes[symbol] = huffman(0xc0+symbol-280, 8)
		}
	}
	return codes
}()

func huffman(value, length uint32) code {
	return code{bits.Reverse32(value) >> (32 - length), length}
}

func (c code) then(next code) code {
	return code{c.bits | next.bits<<c.length, c.length + next.length}
}

// bucket splits a length or distance into a symbol and extra bits. Each doubling of the value
// has 1<<precision symbols.
func bucket(value uint32, precision int) (uint32, code) {
	extra := uint32(max(0, bits.Len32(value)-1-precision))
	return extra<<precision + value>>extra, code{value & (1<<extra - 1), extra}
}

func matchCode(length, distance int) code {
	lengthSymbol, lengthExtra := bucket(uint32(length-3), 2)
	if length == maxMatch {
		lengthSymbol, lengthExtra = 28, code{}
	}
	distanceSymbol, distanceExtra := bucket(uint32(distance-1), 1)
	return symbolCodes[257+lengthSymbol].then(lengthExtra).then(huffman(distanceSymbol, 5)).then(distanceExtra)
}

func (d *deflater) appendZlib(out, input []byte) []byte {
	out = append(out, 0x78, 0x01)
	pending, count := uint64(0b011), uint32(3) // the last block, with fixed codes
	start := d.consumed + 1
	d.consumed += int64(len(input))

	for i := 0; i < len(input); {
		next, length := symbolCodes[input[i]], 1
		if i+minMatch <= len(input) {
			word := binary.LittleEndian.Uint32(input[i:])
			slot := &d.recent[word*0x9e3779b1>>(32-hashBits)]
			from := *slot - start
			*slot = start + int64(i)
			if from >= 0 && i-int(from) <= maxDistance && binary.LittleEndian.Uint32(input[from:]) == word {
				length = commonPrefix(input[from:], input[i:min(i+maxMatch, len(input))])
				next = matchCode(length, i-int(from))
			}
		}
		i += length
		pending |= uint64(next.bits) << count
		if count += next.length; count >= 32 {
			out = binary.LittleEndian.AppendUint32(out, uint32(pending))
			pending, count = pending>>32, count-32
		}
	}

	// The end-of-block code is all zeros, so only its length counts.
	for range (count + symbolCodes[endOfBlock].length + 7) / 8 {
		out = append(out, byte(pending))
		pending >>= 8
	}
	return binary.BigEndian.AppendUint32(out, adler32.Checksum(input))
}

func commonPrefix(a, b []byte) int {
	limit, n := min(len(a), len(b)), 0
	for ; n+8 <= limit; n += 8 {
		if diff := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); diff != 0 {
			return n + bits.TrailingZeros64(diff)/8
		}
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}
