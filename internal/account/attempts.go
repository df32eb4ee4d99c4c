package account

import (
	"fmt"
	"hash/maphash"
	"net/netip"
	"sync"
	"time"
)

// A LimitError refuses an attempt that comes too soon after others.
type LimitError struct{ Wait time.Duration }

func (e *LimitError) Error() string {
	return fmt.Sprintf("too many attempts; try again in %v", (e.Wait + time.Second - 1).Truncate(time.Second))
}

// An allowance lets a burst of attempts through, and then one in each interval.
type allowance struct {
	burst    int
	interval time.Duration
}

// One address gets fewer attempts at a name than the name regains, so it cannot lock anyone out.
var (
	perAddress        = allowance{burst: 30, interval: 5 * time.Second}
	perNameAndAddress = allowance{burst: 5, interval: time.Minute}
	perName           = allowance{burst: 20, interval: 15 * time.Second}
)

// A bucket is an allowance for one address or name.
type bucket struct {
	allowance
	name    string
	network netip.Prefix
}

// networkOf counts an IPv6 site as one address, since it has any number of them.
func networkOf(address netip.Addr) netip.Prefix {
	network, _ := address.Prefix(min(address.BitLen(), 56))
	return network
}

// attempts holds, for each bucket, when it will be full again. Buckets share a fixed number of
// cells by a secret hash, so memory is bounded and no flood can make it forget one.
type attempts struct {
	mu     sync.Mutex
	fullAt map[uint64]time.Time
}

const cells = 1 << 16

var cellSeed = maphash.MakeSeed()

func (b bucket) cell() uint64 { return maphash.Comparable(cellSeed, b) % cells }

// take counts an attempt in all of the buckets, or else in none. Counting comes before the attempt,
// so that many at once gain nothing.
func (a *attempts) take(buckets ...bucket) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	var wait time.Duration
	for _, b := range buckets {
		wait = max(wait, a.debt(b)-time.Duration(b.burst-1)*b.interval)
	}
	if wait > 0 {
		return &LimitError{Wait: wait}
	}
	if a.fullAt == nil {
		a.fullAt = map[uint64]time.Time{}
	}
	for _, b := range buckets {
		a.fullAt[b.cell()] = time.Now().Add(a.debt(b) + b.interval)
	}
	return nil
}

// forgive undoes take, for an attempt that was right.
func (a *attempts) forgive(buckets ...bucket) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, b := range buckets {
		a.fullAt[b.cell()] = a.fullAt[b.cell()].Add(-b.interval)
	}
}

func (a *attempts) debt(b bucket) time.Duration { return max(time.Until(a.fullAt[b.cell()]), 0) }
