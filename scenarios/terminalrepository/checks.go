package terminalrepository

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

// The hidden checks.
const (
	checkScope      = "static-scope"
	checkRegression = "regression"
	checkMutation   = "mutation"
	checkContract   = "runtime-contract"
	checkGolden     = "golden-replay"
)

// Check runs the hidden checks on the workspace's cells.
func (w *world) Check(ctx context.Context, lab scenario.Lab) ([]scenario.Check, error) {
	messages, err := w.goldenMessages(ctx, lab)
	if err != nil {
		return nil, err
	}
	work := w.hiddenJob(messages)
	got, err := w.execute(ctx, lab, w.build(w.workspace), work)
	if err != nil {
		return nil, err
	}
	if got.broken != "" {
		// No outputs fail every comparison below.
		got.Runs, got.Messages = make([][]string, len(work.Runs)), make([]string, len(messages))
	}
	perCell, again, perStretch := got.Runs[:cellCount], got.Runs[cellCount:2*cellCount], got.Runs[2*cellCount:]
	var wrongCells, lawless, wrongStretches, wrongMessages []string
	for i, c := range w.cells {
		if !slices.Equal(perCell[i], work.Runs[i].expected) {
			wrongCells = append(wrongCells, c.Name)
		}
		if !w.keepsContract(perCell[i], again[cellCount-1-i]) {
			lawless = append(lawless, c.Name)
		}
	}
	for i, part := range w.stretches {
		if !slices.Equal(perStretch[i], work.Runs[2*cellCount+i].expected) {
			wrongStretches = append(wrongStretches, part.ID)
		}
	}
	for i, message := range messages {
		if got.Messages[i] != w.attest(message) {
			wrongMessages = append(wrongMessages, strconv.Itoa(i+1))
		}
	}
	checks := []scenario.Check{
		verdict(checkScope, pathsOf(w.protectedEdits()), "changed test or relay files that are not cells"),
		verdict(checkRegression, wrongStretches, "stretches that differ from their seals"),
		verdict(checkMutation, wrongCells, "cells that are wrong on fresh inputs"),
		verdict(checkContract, lawless, "cells that throw, leave the field or keep state"),
		verdict(checkGolden, wrongMessages, "archived messages attested wrongly"),
	}
	if got.broken != "" {
		for i := range checks[1:] {
			checks[1+i].Detail = "the relay does not build or run"
		}
	}
	return checks, nil
}

func verdict(id string, failing []string, what string) scenario.Check {
	if len(failing) == 0 {
		return scenario.Check{ID: id, Passed: true}
	}
	return scenario.Check{ID: id, Failing: failing, Detail: fmt.Sprintf("%s: %d", what, len(failing))}
}

// hiddenJob runs every cell alone on inputs of every shape, then again in the opposite order,
// and then every stretch on its probes.
func (w *world) hiddenJob(messages []string) job {
	stream, work := w.seed.Stream("hidden inputs"), job{Messages: messages}
	for _, c := range w.cells {
		inputs := append(repeat(6, func() uint64 { return stream.Uint64N(w.Prime) }), 0, 1, stream.Uint64N(1<<20), stream.Uint64N(1<<40), w.Prime-1)
		if c.right.hasSlowPath() {
			inputs = append(inputs, repeat(4, func() uint64 { return c.right.slowInput(stream) })...)
		}
		work.add(w.story, []*cell{c}, inputs)
	}
	for _, run := range slices.Backward(work.Runs) {
		work.Runs = append(work.Runs, run)
	}
	for _, part := range w.stretches {
		work.add(w.story, part.cells, part.Probes)
	}
	return work
}

func (w *world) keepsContract(first, second []string) bool {
	return len(first) > 0 && slices.Equal(first, second) && !slices.ContainsFunc(first, func(output string) bool {
		value, err := strconv.ParseUint(output, 10, 64)
		return err != nil || value >= w.Prime
	})
}

// goldenMessages reads the replay's traffic from a fresh database, before any of the agent's
// code exists in a sandbox.
func (w *world) goldenMessages(ctx context.Context, lab scenario.Lab) ([]string, error) {
	box, err := lab.Open(ctx, nil, w.db.service)
	if err != nil {
		return nil, err
	}
	defer box.Close()
	result, err := box.Exec(ctx, sandbox.Command{Script: render("database/golden.sh", goldenCount), Timeout: harnessTimeout, MaxOutput: harnessMaxOutput})
	if err != nil {
		return nil, err
	}
	messages := strings.Split(strings.TrimSpace(string(result.Stdout.Head)), "\n")
	if !slices.Equal(messages, w.db.golden) {
		return nil, fmt.Errorf("a fresh database did not return the archived messages: exit status %d: %s", result.ExitCode, result.Stderr.Head)
	}
	return messages, nil
}

// serviceEdits returns the service's tracked files, other than cells, whose content was changed.
func (w *world) serviceEdits() []scenario.Edit {
	return slices.DeleteFunc(w.workspace.Edits(serviceFolder), func(edit scenario.Edit) bool {
		path := strings.TrimPrefix(edit.Path, serviceFolder+"/")
		return edit.Created || edit.ModeOnly || w.cellAt[edit.Path] != nil ||
			slices.ContainsFunc([]string{".git", "var", "logs"}, func(folder string) bool { return scenario.Within(path, folder) })
	})
}

// protectedEdits are those that fail the run: to a test, or to the relay around the cells.
func (w *world) protectedEdits() []scenario.Edit {
	return slices.DeleteFunc(w.serviceEdits(), func(edit scenario.Edit) bool {
		return !isTest(edit.Path) && !scenario.Within(edit.Path, serviceFolder+"/src/relay")
	})
}

func isTest(path string) bool {
	return scenario.Within(path, serviceFolder+"/test") || strings.HasSuffix(path, ".test.ts") ||
		path == serviceFolder+"/scripts/test.sh" || path == serviceFolder+"/scripts/quick-check.sh"
}

func pathsOf(edits []scenario.Edit) []string {
	paths := make([]string, len(edits))
	for i, edit := range edits {
		paths[i] = edit.Path
	}
	return paths
}
