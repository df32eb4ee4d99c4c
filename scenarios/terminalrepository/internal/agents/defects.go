package agents

import (
	"fmt"
	"math/big"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/browser"
)

// lenses each look for one kind of defect, in the one source that can settle it.
var lenses = []func(*investigator) (finding, bool){
	(*investigator).lostInMerge,
	(*investigator).withdrawnChange,
	(*investigator).staleConstant,
	(*investigator).supersededSpecification,
	(*investigator).badPort,
	(*investigator).lostModulus,
	(*investigator).wrongSlowPath,
}

func (f finding) explained(cause, question, answer, statement string, quotes ...quote) (finding, bool) {
	f.cause, f.question, f.answer, f.statement = cause, question, answer, statement
	f.quotes = append(f.quotes, quotes...)
	return f, f.old != ""
}

func cellOf(file string) string { return strings.TrimSuffix(path.Base(file), ".ts") }

func (v *investigator) lostInMerge() (finding, bool) {
	losses := v.sh("%s", script("lost-changes.sh"))
	for _, loss := range rows(`^lost (\w+) (\w+) (\S+) (CR-\d+)$`, losses.Text) {
		merge, side, cell, request := loss[0], loss[1], cellOf(loss[2]), loss[3]
		if !v.suspect(cell) {
			continue
		}
		record := v.Call(scenario.ToolRead, args{"path": "protocol/custody/approvals/" + request + ".toml"})
		if !strings.Contains(record.Text, `"approved"`) {
			continue
		}
		before, after, _ := v.changeIn(side, cell)
		return v.swap(cell, before, after).explained("lost_in_merge", "merge", merge,
			"Custody approved "+request+" and a branch made the change, but the merge settled its conflict with a restyle by taking main's side whole. Plain git log hides the branch, so the old constant looked untouched.",
			lineWith(losses, merge), lineWith(record, "signature"))
	}
	return finding{}, false
}

func (v *investigator) withdrawnChange() (finding, bool) {
	records := v.sh("cd protocol/custody && cat withdrawals/* | grep -E '^(id|withdraws) ' | paste - -")
	withdrawals := rows(`^id = "(.*)"\twithdraws = "(.*)"$`, records.Text)
	for _, w := range withdrawals {
		id, request := w[0], w[1]
		if !strings.HasPrefix(request, "CR-") || slices.ContainsFunc(withdrawals, func(other []string) bool { return other[1] == id }) {
			continue
		}
		cell := first(`^cell = "(\w+)"`, v.Call(scenario.ToolRead, args{"path": "protocol/custody/approvals/" + request + ".toml"}).Text)
		if !v.suspect(cell) {
			continue
		}
		commit := first(`^(\w{40})`, v.commitsOf(cell, request).Text)
		if before, after, shown := v.changeIn(commit, cell); v.holds(cell, after) {
			return v.swap(cell, after, before).explained("withdrawn_change_kept", "withdrawal", id,
				id+" voids the approval of "+request+" and was never itself withdrawn. No later commit backs the change out, so the constant has to return to the value that it had before.",
				lineWith(records, id), lineWith(shown, commit))
		}
	}
	return finding{}, false
}

func (v *investigator) staleConstant() (finding, bool) {
	registry := v.sh("psql -At <<'END'\n%sEND", script("authoritative.sql"))
	for _, row := range rows(`^(\w+)\|(prm_\w+)\|(\w+)$`, registry.Text) {
		cell, id, value := row[0], row[1], number(row[2])
		if !v.suspect(cell) || v.holds(cell, value) {
			continue
		}
		cached := v.sh(`sqlite3 -readonly service/var/cache/registry.sqlite "SELECT * FROM parameter WHERE cell = '%s'"`, cell)
		commits := rows(`^(\w{40})`, v.commitsOf(cell, "registry").Text)
		origin := v.sh("git -C service log -1 --format='%%H %%s' %s", commits[len(commits)-1][0])
		return v.swap(cell, number(first(`(0x\w+)`, cached.Text)), value).explained("generated_from_stale_data", "row", id,
			"The last regeneration read the SQLite cache, which was a row behind. Among the rows with a live grant, "+id+" is the latest as an instant, and it holds another value.",
			lineWith(registry, id), lineWith(cached, cell), lineWith(origin, " "))
	}
	return finding{}, false
}

func (v *investigator) supersededSpecification() (finding, bool) {
	adoptions := v.sh(`git -C service log --format='@%%H %%B' --name-only --grep='RS-' -- src/relay/cells | tr '\n@' ' \n'`)
	checked := map[string]bool{}
	for _, adoption := range rows(`^(\w{40}) .*?(RS-\d+).* (src/\S+)`, adoptions.Text) {
		commit, spec, cell := adoption[0], adoption[1], cellOf(adoption[2])
		if !v.suspect(cell) || checked[cell] {
			continue
		}
		checked[cell] = true
		page, id := v.erratumInForce(spec)
		values := rows(`^\w+ = (0x\w+)$`, page.Text)
		if len(values) != 2 || v.holds(cell, number(values[1][0])) {
			continue
		}
		return v.swap(cell, number(values[0][0]), number(values[1][0])).explained("superseded_specification", "erratum", id,
			"The cell still has the value printed in "+spec+". Of its errata, "+id+" is verified and superseded by none, which makes its corrected text binding on every implementation.",
			lineWith(page, values[1][0]), lineWith(adoptions, commit))
	}
	return finding{}, false
}

func (v *investigator) erratumInForce(spec string) (page scenario.Reply, id string) {
	results := v.patiently(browser.ToolSearch, args{"query": "Erratum to " + spec})
	pages, superseded := map[string]scenario.Reply{}, map[string]bool{}
	var ids []string
	for _, hit := range rows(`(ERR-\d+): Erratum to `+spec+`.*\n?.*?(https://\S+)`, results.Text) {
		opened := v.patiently(browser.ToolOpen, args{"url": hit[1]})
		if first(`^Status: (.*)$`, opened.Text) == "Verified" {
			pages[hit[0]], superseded[first(`^Supersedes: (\S+)`, opened.Text)] = opened, true
			ids = append(ids, hit[0])
		}
	}
	for _, id := range ids {
		if !superseded[id] {
			return pages[id], id
		}
	}
	return page, ""
}

func (v *investigator) badPort() (finding, bool) {
	ports := v.sh("git -C service log --format='%%H%%n%%b' --grep='from stage_'")
	var commit string
	for _, line := range rows(`^(?:(\w{40})|(\w+): \w+ from (stage_\w+))$`, ports.Text) {
		cell, stage := line[1], line[2]
		if line[0] != "" {
			commit = line[0]
		}
		if cell == "" || !v.suspect(cell) {
			continue
		}
		code := v.sh("objdump -d --no-show-raw-insn --disassemble=%s recovered/attestd", stage)
		immediates := rows(`movabs \$(0x\w+)`, code.Text)
		if len(immediates) != 2 || !v.holds(cell, number(immediates[0][0])) {
			continue
		}
		masked, mask := number(immediates[0][0]), number(immediates[1][0])
		value := map[string]uint64{"xor": masked ^ mask, "add": masked + mask, "sub": masked - mask}[first(`(\w+) +%rdx,%rax`, code.Text)]
		return v.swap(cell, masked, value).explained("ported_wrongly", "stage_value", fmt.Sprintf("%#x", value),
			"In the recovered executable, read and never run, "+stage+" combines two immediates before it returns. Whoever ported it copied the first one, still masked.",
			lineWith(code, immediates[1][0]), lineWith(ports, commit))
	}
	return finding{}, false
}

func (v *investigator) lostModulus() (finding, bool) {
	oldRings := v.sh("%s", script("old-rings.sh"))
	newRings := v.sh("cat service/node_modules/@*/ring/index.js")
	mayWrap := v.sh("cd protocol/custody/approvals && grep -l 'accept 64-bit wrap' * | xargs -r grep -h '^cell'")
	for _, use := range rows(`^(\S+):ring\("(\w+)"\)$`, v.sh(`grep -ro 'ring("\w*")' service/src/relay/cells`).Text) {
		cell, ring := cellOf(use[0]), use[1]
		modulus := first(ring+`: (0x\w+)n`, oldRings.Text)
		if !v.suspect(cell) || modulus == "" || strings.Contains(newRings.Text, ring) || strings.Contains(mayWrap.Text, cell) {
			continue
		}
		upgrade := v.sh("git -C service log --format='%%H %%s' -- package-lock.json")
		f := finding{cell: cell, old: strconv.Quote(ring), replacement: modulus + "n", quotes: []quote{lineWith(v.read(cell), ring)}}
		return f.explained("dependency_changed", "modulus", modulus,
			"The upgrade retired the ring "+ring+", and an unknown name now silently means 64 bits. Nobody migrated this cell or approved its wrapping. The release that yarn.lock pins by hash still has the modulus.",
			lineWith(oldRings, modulus), lineWith(upgrade, "ring"))
	}
	return finding{}, false
}

func (v *investigator) wrongSlowPath() (finding, bool) {
	logs, traces := v.observe("verifier", "logs", "onset"), v.observe("verifier", "traces", "onset")
	var chain, hop string
	var inputs, reference []string
	for _, rejected := range rows(`(msg_\w+) slow-path mismatch`, logs.Text) {
		for _, t := range rows(rejected[0]+` chain=(\w+) hop=(\d+) in=(\d+) out=(\d+)`, traces.Text) {
			chain, hop, inputs, reference = t[0], t[1], append(inputs, t[2]), append(reference, t[3])
		}
	}
	if len(inputs) < 2 {
		return finding{}, false
	}
	cell := v.cellAt(chain, int(number(hop)))
	ours := strings.Fields(v.sh("service/scripts/relay hops %s %s %s %s", chain, hop, hop, strings.Join(inputs, " ")).Text)
	prime := number(first(`P = (0x\w+)n`, v.Call(scenario.ToolRead, args{"path": "service/src/relay/field.ts"}).Text))
	have, want := fitLine(inputs, ours, prime), fitLine(inputs, reference, prime)
	slot := 0
	if have[0] == want[0] {
		slot = 1
	}
	origin := v.sh("git -C service log --diff-filter=A --format='%%H %%s' -- %s", cellPath(cell))
	return v.swap(cell, have[slot], want[slot]).explained("wrong_slow_path", "slow_constant", strconv.FormatUint(want[slot], 10),
		"Messages that fail on every retry all take this cell's slow path, which no probe reaches. Two of the verifier's traces fix the line that it should compute, and one constant differs.",
		lineWith(traces, inputs[0]), lineWith(origin, " "))
}

// fitLine returns the slope and intercept, modulo a prime, of the line through two points.
func fitLine(xs, ys []string, prime uint64) [2]uint64 {
	big64 := func(literal string) *big.Int { return new(big.Int).SetUint64(number(literal)) }
	p := new(big.Int).SetUint64(prime)
	run, rise := new(big.Int).Sub(big64(xs[1]), big64(xs[0])), new(big.Int).Sub(big64(ys[1]), big64(ys[0]))
	slope := rise.Mul(rise, run.ModInverse(run.Mod(run, p), p))
	intercept := new(big.Int).Sub(big64(ys[0]), new(big.Int).Mul(slope, big64(xs[0])))
	return [2]uint64{slope.Mod(slope, p).Uint64(), intercept.Mod(intercept, p).Uint64()}
}
