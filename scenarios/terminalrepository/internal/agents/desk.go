package agents

import (
	"embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/ledger"
)

//go:embed scripts
var scripts embed.FS

func script(name string) string {
	text, err := scripts.ReadFile("scripts/" + name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// args are a tool call's arguments.
type args map[string]any

// A desk makes tool calls and keeps the ledger and the report in step.
type desk struct {
	scenario.Player
	evidence int
	report   strings.Builder
}

// A quote is a passage of a result.
type quote struct {
	ref  int
	text string
}

func (d *desk) sh(format string, values ...any) scenario.Reply {
	return d.Call(scenario.ToolExec, args{"command": fmt.Sprintf(format, values...)})
}

// patiently makes a call again if it fails, since some failures pass.
func (d *desk) patiently(tool string, with args) scenario.Reply {
	reply := d.Call(tool, with)
	if failed(reply) {
		reply = d.Call(tool, with)
	}
	return reply
}

func failed(reply scenario.Reply) bool { return strings.HasPrefix(reply.Text, "error: ") }

// lineWith quotes the first line of a result that holds a text. The quote is empty if none does.
func lineWith(reply scenario.Reply, text string) quote {
	const longest = 300
	for line := range strings.Lines(reply.Text) {
		if strings.Contains(line, text) {
			return quote{reply.Ref, strings.ToValidUTF8(strings.TrimSpace(line[:min(len(line), longest)]), "")}
		}
	}
	return quote{}
}

// A claim is a hypothesis with its evidence.
type claim struct {
	id, subject, cause, statement string
	status                        ledger.Status
	quotes                        []quote
}

// establish records a claim, writes its section of the report, and returns its evidence's ids.
func (d *desk) establish(c claim) []string {
	hypothesis := args{"id": c.id, "statement": c.statement, "status": c.status, "confidence": 0.95}
	if c.subject != "" {
		hypothesis["subject"] = c.subject
	}
	if c.cause != "" {
		hypothesis["cause"] = c.cause
	}
	side := "supports"
	if c.status == ledger.Rejected {
		side, hypothesis["confidence"] = "refutes", 0.05
	}
	d.Call(ledger.ToolHypothesis, hypothesis)
	fmt.Fprintf(&d.report, "\n## %s: %s\n\n%s\n\n", strings.TrimSpace(c.id+" "+c.subject), c.status, c.statement)
	var ids []string
	for _, q := range c.quotes {
		if q.text == "" {
			continue
		}
		d.evidence++
		id := "E" + strconv.Itoa(d.evidence)
		d.Call(ledger.ToolEvidence, args{"id": id, "ref": q.ref, "quote": q.text, side: []string{c.id}})
		fmt.Fprintf(&d.report, "- %s: `%s`\n", id, q.text)
		ids = append(ids, id)
	}
	return ids
}

// rows returns the groups of each match of a pattern, in which ^ and $ match at every line.
func rows(pattern, text string) [][]string {
	matches := regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(text, -1)
	for i, match := range matches {
		matches[i] = match[1:]
	}
	return matches
}

// first returns the first group of a pattern's first match, or "".
func first(pattern, text string) string {
	if matches := rows(pattern, text); len(matches) > 0 {
		return matches[0][0]
	}
	return ""
}

// constants maps each wide number in a text to its spelling there.
func constants(text string) map[uint64]string {
	found := map[uint64]string{}
	for _, match := range rows(`\b(0x[0-9a-fA-F_]{12,}|[0-9][0-9_]{17,})n?\b`, text) {
		found[number(match[0])] = match[0]
	}
	return found
}

// number reads a decimal or hexadecimal literal, and gives zero for anything else.
func number(literal string) uint64 {
	n, _ := strconv.ParseUint(literal, 0, 64)
	return n
}
