package prose

import "math/bits"

// dice is SplitMix64. A page needs dozens of independent sequences, and this one costs nothing
// to seed.
type dice uint64

func (d *dice) next() uint64 {
	*d += 0x9e3779b97f4a7c15
	z := uint64(*d)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// fork returns the sequence for one part of whatever d decides, leaving d as it is.
func (d dice) fork(part uint64) dice {
	d = dice(d.next() ^ part)
	return dice(d.next())
}

func (d *dice) below(n int) int {
	high, _ := bits.Mul64(d.next(), uint64(n))
	return int(high)
}

func (d *dice) between(low, high int) int { return low + d.below(high-low+1) }

func (d *dice) chance(percent int) bool { return d.below(100) < percent }

func pick[T any](d *dice, items []T) T { return items[d.below(len(items))] }

// shuffled returns the numbers below n in a drawn order.
func (d *dice) shuffled(n int) []int {
	order := make([]int, n)
	for i := range order {
		j := d.below(i + 1)
		order[i], order[j] = order[j], i
	}
	return order
}
