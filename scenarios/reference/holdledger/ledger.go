package holdledger

import (
	"cmp"
	"slices"
)

// The operations.
const (
	post     = "POST"
	drawDown = "DRAW"
	move     = "MOVE"
	hold     = "HOLD"
	release  = "RELEASE"
)

type event struct {
	seq, amount                  int64
	op, dedupe, wallet, to, hold string
}

type balance struct {
	Available int64 `json:"available"`
	Held      int64 `json:"held"`
}

// replay is the verifier's own ledger, from which every expected answer comes.
func replay(events []event) map[string]*balance {
	wallets, seen, open := map[string]*balance{}, map[string]bool{}, map[string]event{}
	for _, e := range slices.SortedFunc(slices.Values(events), func(a, b event) int { return cmp.Compare(a.seq, b.seq) }) {
		for _, name := range []string{e.wallet, e.to} {
			if name != "" && wallets[name] == nil {
				wallets[name] = &balance{}
			}
		}
		if seen[e.dedupe] {
			continue
		}
		seen[e.dedupe] = true
		wallet := wallets[e.wallet]
		placed, isOpen := open[e.hold]
		switch {
		case e.op == post:
			wallet.Available += e.amount
		case e.op == release:
			if isOpen {
				wallets[placed.wallet].Available += placed.amount
				wallets[placed.wallet].Held -= placed.amount
				delete(open, e.hold)
			}
		case wallet.Available < e.amount:
			// The remaining operations are all or nothing.
		case e.op == drawDown:
			wallet.Available -= e.amount
		case e.op == move:
			wallet.Available -= e.amount
			wallets[e.to].Available += e.amount
		case e.op == hold && !isOpen:
			wallet.Available -= e.amount
			wallet.Held += e.amount
			open[e.hold] = e
		}
	}
	return wallets
}
