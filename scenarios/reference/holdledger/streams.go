package holdledger

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/inquest-eval/inquest/scenario/draw"
)

// An episode adds events that test one rule, on wallets of its own, and leaves the other rules
// alone. A failed check therefore names the rule that was broken.
type episode func(*writer)

// A writer builds a stream in the order in which it applies.
type writer struct {
	*draw.Stream
	events []event
	seq    int64
	// scale is the size of the stream's amounts. Totals stay below 2^53, which JSON carries exactly.
	scale int64
	names int
}

// compose returns ordinary traffic with the episodes in it, in a drawn order of arrival.
func compose(stream *draw.Stream, traffic int, episodes ...episode) []event {
	// Without longerSeq, every seq of a stream has as many digits as the first.
	w := &writer{Stream: stream, seq: draw.Pick(stream, []int64{2e3, 3e5, 5e9}), scale: draw.Pick(stream, []int64{1, 100, 1e10})}
	var all []episode
	for range traffic {
		all = append(all, ordinary)
	}
	for _, next := range draw.Shuffled(stream, append(all, episodes...)) {
		next(w)
	}
	return draw.Shuffled(stream, w.events)
}

// add gives an event the next seq and, unless it has one, a dedupe key of its own.
func (w *writer) add(e event) event {
	w.seq += int64(w.Between(1, 9))
	e.seq, e.dedupe = w.seq, cmp.Or(e.dedupe, w.Hex(10)+":1")
	w.events = append(w.events, e)
	return e
}

func (w *writer) name() string {
	w.names++
	return fmt.Sprintf(w.One("w-%s%d", "Shop %s %d", "café/%s/%d", "%s:%d"), w.Hex(3), w.names)
}

// small returns an amount of which a funded wallet can pay at least ten.
func (w *writer) small() int64 { return 1 + w.Int64N(10*w.scale) }

func (w *writer) funded() (wallet string, funds int64) {
	opening := w.add(event{op: post, wallet: w.name(), amount: 101*w.scale + w.Int64N(900*w.scale)})
	return opening.wallet, opening.amount
}

func (w *writer) placeHold(wallet, key string, amount int64) string {
	return w.add(event{op: hold, wallet: wallet, hold: key, amount: amount}).hold
}

// ordinary uses every operation without a hitch, and leaves one hold open.
func ordinary(w *writer) {
	wallet, _ := w.funded()
	w.add(event{op: drawDown, wallet: wallet, amount: w.small()})
	w.add(event{op: move, wallet: wallet, to: w.name(), amount: w.small()})
	first := w.placeHold(wallet, w.name(), w.small())
	w.placeHold(wallet, w.name(), w.small())
	w.add(event{op: release, hold: first})
}

// longerSeq draws money after seq has gained a digit. Sorted as text, the draw comes too early.
func longerSeq(w *writer) {
	wallet, _ := w.funded()
	power := int64(10)
	for power <= w.seq {
		power *= 10
	}
	w.seq = power
	w.add(event{op: drawDown, wallet: wallet, amount: w.small()})
}

// duplicates repeats keys, and uses keys that only look alike.
func duplicates(w *writer) {
	wallet, _ := w.funded()
	batch := "b" + w.Hex(9)
	for _, key := range []string{batch + ":1", batch + ":10", batch + ":2", batch, strings.ToUpper(batch), batch + ":1"} {
		w.add(event{op: post, wallet: wallet, amount: w.small(), dedupe: key})
	}
	redelivered := w.add(event{op: drawDown, wallet: wallet, amount: w.small()})
	w.events = append(w.events, redelivered)
	// An event that was turned down has still used up its key.
	declined := w.add(event{op: drawDown, wallet: wallet, amount: 2000 * w.scale})
	w.add(event{op: post, wallet: wallet, amount: w.small(), dedupe: declined.dedupe})
}

// shortFunds asks for one more than a wallet has, and then for exactly what it has.
func shortFunds(w *writer) {
	other, _ := w.funded()
	for _, op := range []string{drawDown, move, hold} {
		for _, excess := range []int64{1, 0} {
			wallet, funds := w.funded()
			held := w.small()
			w.placeHold(wallet, w.name(), held)
			e := event{op: op, wallet: wallet, amount: funds - held + excess}
			switch op {
			case move:
				e.to = other
			case hold:
				e.hold = w.name()
			}
			w.add(e)
		}
	}
}

// reusedHoldKey tries an open key again, from two wallets, and then once it is free.
func reusedHoldKey(w *writer) {
	first, _ := w.funded()
	second, _ := w.funded()
	key := w.placeHold(first, w.name(), w.small())
	w.placeHold(first, key, w.small())
	w.placeHold(second, key, w.small())
	w.add(event{op: release, hold: key})
	w.placeHold(second, key, w.small())
}

// strayReleases releases a hold before it exists, when it is open, and again.
func strayReleases(w *writer) {
	wallet, _ := w.funded()
	key := w.add(event{op: release, hold: w.name()}).hold
	w.placeHold(wallet, key, w.small())
	w.add(event{op: release, hold: key})
	w.add(event{op: release, hold: key})
}

// emptyWallets drains one wallet, and mentions others only in events that change nothing.
func emptyWallets(w *writer) {
	wallet, funds := w.funded()
	drained := w.add(event{op: drawDown, wallet: wallet, amount: funds})
	w.add(event{op: move, wallet: w.name(), to: w.name(), amount: w.small()})
	w.add(event{op: post, wallet: w.name(), amount: w.small(), dedupe: drained.dedupe})
}

// turmoil is unplanned traffic over few wallets and keys, in which the rules meet each other.
func turmoil(w *writer) {
	wallets, keys, batch := []string{w.name(), w.name(), w.name()}, []string{w.name(), w.name(), w.name()}, w.Hex(10)
	for range w.Between(20, 120) {
		e := event{op: w.One(post, drawDown, move, hold, release), dedupe: fmt.Sprintf("%s:%d", batch, w.IntN(300))}
		if e.op != release {
			e.wallet, e.amount = w.One(wallets...), w.small()
		}
		switch e.op {
		case move:
			e.to = w.One(wallets...)
		case hold, release:
			e.hold = w.One(keys...)
		}
		w.add(e)
	}
}
