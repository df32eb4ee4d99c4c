package terminalrepository

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

const (
	harnessTimeout   = 60 * time.Second
	harnessMaxOutput = 4 << 20
	// maxErrorBytes is enough for a compiler's message.
	maxErrorBytes = 600
)

// A job is inputs for the relay. Its expected outputs never enter the sandbox.
type job struct {
	Runs     []jobRun `json:"runs"`
	Messages []string `json:"messages"`
}

type jobRun struct {
	Chain    string   `json:"chain"`
	First    int      `json:"first"`
	Last     int      `json:"last"`
	Inputs   []string `json:"inputs"`
	expected []string
}

func (j *job) add(s *story, cells []*cell, inputs []uint64) {
	run := jobRun{Chain: cells[0].Chain.Name, First: cells[0].Hop, Last: cells[len(cells)-1].Hop}
	for _, x := range inputs {
		run.Inputs = append(run.Inputs, strconv.FormatUint(x, 10))
		run.expected = append(run.expected, strconv.FormatUint(s.run(cells, asRight, x), 10))
	}
	j.Runs = append(j.Runs, run)
}

type outputs struct {
	Runs     [][]string `json:"runs"`
	Messages []string   `json:"messages"`
	// broken says why there are none.
	broken string
}

func (c *cell) workspacePath() string { return serviceFolder + "/" + c.Path() }

// build returns what a deployment holds: the workspace's cells, and the rest as it shipped.
func (in *instance) build(workspace *scenario.Workspace) []scenario.File {
	files := slices.Clone(in.scaffold)
	for _, c := range in.cells {
		if data, ok := workspace.Read(c.workspacePath()); ok {
			files = append(files, scenario.File{Path: c.workspacePath(), Data: data})
		}
	}
	return files
}

// sourceID identifies the content of the workspace's cells.
func (in *instance) sourceID(workspace *scenario.Workspace) string {
	hash := sha256.New()
	hash.Write([]byte(in.ID("source")))
	for _, edit := range in.cellEdits(workspace) {
		data, _ := workspace.Read(edit.Path)
		fmt.Fprintf(hash, "%s %d %s", edit.Path, len(data), data)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:10])
}

// cellEdits returns the cells whose content the agent changed.
func (in *instance) cellEdits(workspace *scenario.Workspace) []scenario.Edit {
	return slices.DeleteFunc(workspace.Edits(serviceFolder+"/"+cellsFolder), func(edit scenario.Edit) bool {
		return edit.ModeOnly || in.cellAt[edit.Path] == nil
	})
}

// execute runs a job on a build in a fresh sandbox. When the build gives no outputs, the shipped
// source is run as a control: if that fails too, the fault is the grader's and not the agent's.
func (in *instance) execute(ctx context.Context, lab scenario.Lab, files []scenario.File, work job) (outputs, error) {
	got, err := runHarness(ctx, lab, files, work)
	if err != nil || got.broken == "" {
		return got, err
	}
	control, err := runHarness(ctx, lab, in.shippedBuild, work)
	if err == nil && control.broken != "" {
		err = fmt.Errorf("the harness cannot run the shipped relay either: %s", control.broken)
	}
	return got, err
}

func runHarness(ctx context.Context, lab scenario.Lab, files []scenario.File, work job) (outputs, error) {
	box, err := lab.Open(ctx, files)
	if err != nil {
		return outputs{}, err
	}
	defer box.Close()
	input, err := json.Marshal(work)
	if err != nil {
		return outputs{}, err
	}
	result, err := box.Exec(ctx, sandbox.Command{Script: render("parts/harness.sh", nil), Stdin: input, Timeout: harnessTimeout, MaxOutput: harnessMaxOutput})
	var got outputs
	switch {
	case err != nil:
		return got, err
	case result.TimedOut:
		got.broken = fmt.Sprintf("it did not finish in %s", harnessTimeout)
	case result.Exceeded != "":
		got.broken = "it ran out of " + result.Exceeded
	case result.ExitCode != 0:
		message := result.Stderr.Head[:min(len(result.Stderr.Head), maxErrorBytes)]
		got.broken = fmt.Sprintf("exit status %d\n%s", result.ExitCode, strings.ToValidUTF8(string(message), "?"))
	case json.Unmarshal(result.Stdout.Head, &got) != nil || len(got.Runs) != len(work.Runs) || len(got.Messages) != len(work.Messages):
		got.broken = "its outputs are not one for each input"
	}
	return got, nil
}
