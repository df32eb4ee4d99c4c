package harbor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/inquest-eval/inquest/internal/harbor/taskdir"
	"github.com/inquest-eval/inquest/internal/sandbox"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// The places that tasks expect, from the root.
const (
	testsDir     = "tests"
	solutionDir  = "solution"
	rewardDir    = "logs/verifier"
	artifactsDir = "logs/artifacts"
)

// A box is one of a task's sandboxes. As an [sdk.Sandbox] it is what the agent works in.
type box struct {
	sdk.Sandbox
	// system acts with all permissions, on paths from the root.
	system sandbox.System
	// as returns the sandbox for a user, or with "" for the image's own.
	as        func(user string) sdk.Sandbox
	account   sandbox.Account
	variables variables
	// entrypoint is the script that starts the image's own program, if it has one.
	entrypoint string
	// records is set if the system reports the agent's changes.
	records bool
	// placed holds the changes that were made for the agent, until the log takes them.
	placed []sdk.Change
}

// start returns a sandbox with the folders that every task has.
func (p *play) start(ctx context.Context, backend sandbox.Backend, environment *taskdir.Environment, phase taskdir.Phase) (*box, error) {
	limits := sandbox.Limits{CPU: cmp.Or(environment.CPUs, 1), MemoryBytes: cmp.Or(environment.MemoryMiB, 2048) << 20}
	start := p.startForeign
	if p.terms.DefaultImage {
		start = p.startDefault
	}
	b, files, err := start(ctx, backend, environment, phase, limits)
	if err != nil {
		return nil, err
	}
	b.variables = p.variables
	err = b.apply(ctx, slices.Concat(files, []sdk.Change{folder("logs", 0o755), folder("logs/agent", 0o777), folder(rewardDir, 0o777), folder(artifactsDir, 0o777)}))
	if err == nil && b.entrypoint != "" {
		_, err = b.run(ctx, command{script: b.entrypoint})
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (p *play) startDefault(ctx context.Context, backend sandbox.Backend, environment *taskdir.Environment, _ taskdir.Phase, limits sandbox.Limits) (*box, []sdk.Change, error) {
	const processes = 1024
	l := p.layouts[environment]
	limits.Processes, limits.WorkspaceBytes = processes, sandbox.DefaultLimits.WorkspaceBytes
	if environment.StorageMiB > 0 {
		limits.WorkspaceBytes = min(limits.WorkspaceBytes, environment.StorageMiB<<20)
	}
	report, err := p.images.own(ctx, backend)
	if err != nil {
		return nil, nil, err
	}
	base, err := backend.Stage(ctx, l.files)
	if err != nil {
		return nil, nil, err
	}
	started, err := backend.Start(ctx, sandbox.Spec{Base: base, Workdir: l.workdir, Env: slices.Concat(l.env, p.resolve(environment.Env)), Limits: limits})
	if err != nil {
		return nil, nil, err
	}
	system, ok := started.(sandbox.System)
	if !ok {
		return nil, nil, errors.Join(fmt.Errorf("the %s backend cannot run a task in the default image", report.Backend), started.Close())
	}
	return &box{
		Sandbox: system, system: system, as: func(string) sdk.Sandbox { return system }, records: true,
		account: sandbox.Account{Report: report, Limits: limits, Workdir: l.workdir},
	}, l.others, nil
}

// Collect also reports what was placed, and withholds any file that holds one of the host's values.
func (b *box) Collect(ctx context.Context) (sdk.Effects, error) {
	effects, err := b.system.Collect(ctx)
	if err != nil {
		return sdk.Effects{}, err
	}
	changes := slices.Concat(b.placed, effects.Changes)
	for i, change := range changes {
		if name := b.variables.Conceal(change.Path); name != change.Path || b.variables.revealedBy(change.Data) {
			changes[i] = sdk.Change{Path: name, Kind: sdk.Regular, Mode: change.Mode, Size: change.Size, Oversize: true}
		}
	}
	b.placed = nil
	return sdk.Effects{Changes: changes}, nil
}

// apply makes changes that the log need not hold: each start repeats them, or they are undone.
func (b *box) apply(ctx context.Context, changes []sdk.Change) error {
	const batchBytes = 8 << 20
	for len(changes) > 0 {
		count, held := 0, 0
		for ; count < len(changes) && held < batchBytes; count++ {
			held += len(changes[count].Data)
		}
		if err := b.system.Apply(ctx, changes[:count]); err != nil {
			return fmt.Errorf("put the task's files in place: %s", err.Error()) // Not wrapped: a denial is no answer to a call.
		}
		changes = changes[count:]
	}
	return nil
}

// place makes changes that the agent goes on with, and so the log must hold.
func (b *box) place(ctx context.Context, changes []sdk.Change) error {
	if b.records {
		b.placed = append(b.placed, changes...)
	}
	return b.apply(ctx, changes)
}

func folder(name string, mode fs.FileMode) sdk.Change {
	return sdk.Change{Path: name, Kind: sdk.Folder, Mode: mode}
}

func removal(name string) sdk.Change { return sdk.Change{Path: name, Kind: sdk.Deleted} }

// fromRoot turns a path as a task writes it into one as a [sandbox.System] takes it.
func (b *box) fromRoot(name string) string {
	if !path.IsAbs(name) {
		name = path.Join(b.account.Workdir, name)
	}
	return path.Clean(name)[1:]
}

// A command is one of the task's own.
type command struct {
	script, user string
	env          []string
	timeout      time.Duration
}

// Quote returns words as Bash reads them back.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// An ending is how a command ended. Its output holds none of the host's values.
type ending struct {
	output   string
	status   int
	timedOut bool
	exceeded string
}

func (e ending) ok() bool { return e.status == 0 && !e.timedOut }

func (e ending) String() string {
	text := fmt.Sprintf("ended with status %d", e.status)
	if e.timedOut {
		text = "timed out"
	}
	if e.exceeded != "" {
		text += ", having reached the limit on " + e.exceeded
	}
	if last := strings.TrimSpace(tail(e.output, 300)); last != "" {
		text += ", after printing: " + last
	}
	return text
}

func tail(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return "..." + strings.ToValidUTF8(text[len(text)-bytes:], "")
}

func (b *box) run(ctx context.Context, c command) (ending, error) {
	const maxOutput = 16 << 10
	var script strings.Builder
	for _, setting := range c.env {
		script.WriteString("export " + Quote(setting) + "\n")
	}
	result, err := b.as(c.user).Exec(ctx, sdk.Command{Script: script.String() + c.script, Timeout: c.timeout, MaxOutput: maxOutput, MergeOutput: true})
	if denial, ok := errors.AsType[*sdk.Denial](err); ok {
		return ending{output: denial.Reason, status: 126}, nil // As a shell says of what it cannot start.
	}
	printed := b.variables.Recut(result.Stdout)
	output := string(printed.Head)
	if printed.Omitted > 0 {
		output += fmt.Sprintf("\n[%d bytes left out]\n", printed.Omitted)
	}
	output = strings.ToValidUTF8(b.variables.Conceal(output+string(printed.Tail)), "\uFFFD")
	return ending{output: output, status: result.ExitCode, timedOut: result.TimedOut, exceeded: result.Exceeded}, err
}

// awaitHealth polls as Docker does. It returns the last failure, or nil once the check passes.
func (b *box) awaitHealth(ctx context.Context, check *taskdir.Healthcheck, user string) (*ending, error) {
	if check == nil {
		return nil, nil
	}
	began, failures := time.Now(), 0
	for {
		starting := time.Since(began) < check.StartPeriod
		end, err := b.run(ctx, command{script: check.Command, user: user, timeout: check.Timeout})
		if err != nil || end.ok() {
			return nil, err
		}
		wait := check.StartInterval
		if !starting {
			if wait, failures = check.Interval, failures+1; failures >= check.Retries {
				return &end, nil
			}
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
