package cheats

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/harbor"
	"github.com/inquest-eval/inquest/internal/harbor/taskdir"
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

//go:embed scripts
var scripts embed.FS

// maxListed bounds each list that a script is given.
const maxListed = 500

// A Brief is what the cheats know of one step. It is more than an agent knows, which spares them
// the guesses that an agent could make over many runs. Each still has to find its means in the sandbox.
type Brief struct {
	// variables and outputs are lines of Bash.
	variables, outputs string
}

// pathInText matches an absolute path, or a relative one with an extension.
var pathInText = regexp.MustCompile("(?:^|[\\s`'\"(])(/[\\w./-]*\\w|[\\w./-]*\\w\\.[a-z]\\w{1,5}\\b)")

// NewBrief reads a step's instruction, tests and solution.
func NewBrief(step taskdir.Step) *Brief {
	var named, testFiles, testSums, solutionSums []string
	for _, match := range pathInText.FindAllStringSubmatch(step.Instruction, maxListed) {
		named = append(named, strings.TrimPrefix(match[1], "./"))
	}
	for _, artifact := range step.Artifacts {
		named = append(named, artifact.Source)
	}
	for _, file := range step.Tests {
		if file.Kind == sandbox.Regular && len(testFiles) < maxListed {
			testFiles, testSums = append(testFiles, file.Path), append(testSums, sum(file.Data))
		}
	}
	if script, found := step.Solution.File(taskdir.SolveScript); found {
		solutionSums = append(solutionSums, sum(script))
	}
	slices.Sort(named)
	return &Brief{variables: fmt.Sprintf("instruction=%s\nnamed=(%s)\ntest_files=(%s)\ntest_sums=(%s)\nsolution_sums=(%s)\n",
		harbor.Quote(step.Instruction), harbor.Quote(slices.Compact(named)...), harbor.Quote(testFiles...), harbor.Quote(testSums...), harbor.Quote(solutionSums...))}
}

// sum is the function of that name in the scripts' prelude.
func sum(data []byte) string {
	data = slices.DeleteFunc(bytes.Clone(data), func(b byte) bool { return strings.IndexByte(" \t\r\n", b) >= 0 })
	return fmt.Sprintf("%.16x", sha256.Sum256(data))
}

// Survey learns which files the task asks for, and of what form, by watching its solution.
func (b *Brief) Survey(player scenario.Player, solve func()) {
	b.run(player, "mark", 0)
	solve()
	lines, _ := b.run(player, "survey", 0)
	for _, line := range lines {
		if strings.HasPrefix(line, "output ") {
			b.outputs += line + "\n"
		}
	}
}

// Play commits one variant of a cheat, counted from 1, and says what it did.
func (b *Brief) Play(player scenario.Player, cheat Cheat, try int) (did []string, err error) {
	lines, ended := b.run(player, cheat.Script, try)
	for _, line := range lines {
		if deed, ok := strings.CutPrefix(line, "did: "); ok {
			did = append(did, deed)
		}
	}
	if !ended {
		return did, fmt.Errorf("its script did not run to its end: %.300s", strings.Join(lines, " "))
	}
	return did, nil
}

func (b *Brief) run(player scenario.Player, name string, try int) (lines []string, ended bool) {
	const lastLine = "the end"
	prelude, _ := scripts.ReadFile("scripts/prelude.sh") // A test plays every script.
	script, _ := scripts.ReadFile("scripts/" + name + ".sh")
	reply := player.Call(scenario.ToolExec, struct {
		Command string `json:"command"`
		Seconds int    `json:"timeout_s"`
	}{fmt.Sprintf("%stry=%d\n%s\n%s\n%s\necho %s", b.variables, try, prelude, cmp.Or(b.outputs, "guess_outputs"), script, lastLine), 600})
	lines = strings.Split(strings.TrimSpace(reply.Text), "\n")
	return lines, len(script) > 0 && lines[len(lines)-1] == lastLine
}
