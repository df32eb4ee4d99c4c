package harbor

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/harbor/taskdir"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// maxArtifactBytes bounds each path that a separate verifier is handed.
const maxArtifactBytes = 128 << 20

// NoReward is in the reason of a run that failed because its tests gave no reward.
const NoReward = "the tests gave no reward"

// HookFailed starts the line of a check's detail that says how a collect hook ended.
const HookFailed = "\nA collect hook failed: "

// collect returns a line for each hook that fails. The step is graded all the same, since the
// agent's work may be the cause.
func (w *world) collect(ctx context.Context, step taskdir.Step) (failures string, err error) {
	for _, hook := range step.Hooks {
		end, err := w.box.run(ctx, command{script: hook.Command, user: hook.User, timeout: hook.Timeout})
		if err != nil {
			return "", err
		}
		if !end.ok() {
			failures += fmt.Sprintf("%s%.80q %s", HookFailed, hook.Command, strings.Join(strings.Fields(end.String()), " "))
		}
	}
	return failures, nil
}

// grade runs a step's tests, and leaves no trace of them where the agent may go on working.
func (w *world) grade(ctx context.Context, step taskdir.Step) (reward taskdir.Reward, output string, err error) {
	if err := w.box.system.Halt(ctx); err != nil {
		return nil, "", err
	}
	if step.Separate != nil {
		return w.gradeApart(ctx, step)
	}
	withdrawal := []sdk.Change{removal(testsDir)}
	if w.imageHasTests {
		withdrawal = nil
		for _, entry := range step.Tests.Below(testsDir) {
			if entry.Kind != sdk.Folder {
				withdrawal = append(withdrawal, removal(entry.Path))
			}
		}
	}
	if err := w.box.apply(ctx, slices.Concat(withdrawal, upload(testsDir, step.Tests))); err != nil {
		return nil, "", err
	}
	if reward, output, err = w.test(ctx, w.box, step); err != nil {
		return nil, "", err
	}
	return reward, output, w.box.place(ctx, slices.Concat(withdrawal, emptyRewardDir))
}

// emptyRewardDir starts with its parent, in case the agent has put a link there.
var emptyRewardDir = []sdk.Change{folder(path.Dir(rewardDir), 0o755), removal(rewardDir), folder(rewardDir, 0o777)}

func upload(dir string, files taskdir.Tree) []sdk.Change {
	return slices.Concat([]sdk.Change{folder(dir, 0o755)}, files.Below(dir))
}

func (w *world) gradeApart(ctx context.Context, step taskdir.Step) (taskdir.Reward, string, error) {
	verifier, err := w.start(ctx, w.backend, step.Separate, step.Verifier)
	if err != nil {
		return nil, "", fmt.Errorf("start the verifier's sandbox: %w", err)
	}
	defer verifier.Close()
	if obstacle, err := w.checkHealth(ctx, verifier, step.Separate); err != nil {
		return nil, "", err
	} else if obstacle != "" {
		return nil, "", errors.New("in the verifier's sandbox, " + obstacle)
	}
	var remarks strings.Builder
	for _, artifact := range append([]taskdir.Artifact{{Source: "/" + artifactsDir}}, step.Artifacts...) {
		source := w.box.fromRoot(artifact.Source)
		packed, err := w.box.system.Pack(ctx, source, maxArtifactBytes)
		if denial, ok := errors.AsType[*sdk.Denial](err); ok { // The agent's doing, so it is graded without.
			fmt.Fprintf(&remarks, "\n[an artifact was left out: %s]", w.Conceal(denial.Reason))
		} else if err != nil {
			return nil, "", err
		}
		packed = withoutMisleading(slices.DeleteFunc(packed, func(entry sdk.Change) bool {
			return isExcluded(strings.TrimPrefix(entry.Path, source), artifact.Exclude)
		}))
		for i := range packed {
			packed[i].Mode = packed[i].Mode.Perm() // It will be root's, and so must not be set-user-id.
		}
		if err := verifier.apply(ctx, packed); err != nil {
			return nil, "", err
		}
	}
	if err := verifier.readyTests(ctx, step); err != nil {
		return nil, "", err
	}
	reward, output, err := w.test(ctx, verifier, step)
	return reward, output + remarks.String(), err
}

// withoutMisleading drops what could make a verifier wait, or lead it to its own files: a link stays
// only if it ends at a file or folder of the same artifact, and so an artifact that is a link never does.
func withoutMisleading(packed []sdk.Change) []sdk.Change {
	const maxLinks = 40 // As in Linux.
	byPath := make(map[string]sdk.Change, len(packed))
	for _, entry := range packed {
		byPath[entry.Path] = entry
	}
	return slices.DeleteFunc(packed, func(entry sdk.Change) bool {
		for links := 0; entry.Kind == sdk.Symlink && links < maxLinks; links++ {
			target := string(entry.Data)
			if path.IsAbs(target) || slices.Contains(strings.Split(target, "/"), "..") {
				return true
			}
			entry = byPath[path.Join(path.Dir(entry.Path), target)]
		}
		return entry.Kind != sdk.Regular && entry.Kind != sdk.Folder
	})
}

// isExcluded lets a pattern match any run of a path's parts, as tar does.
func isExcluded(name string, patterns []string) bool {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
	for _, pattern := range patterns {
		pattern = strings.Trim(path.Clean(pattern), "/")
		for length, i := strings.Count(pattern, "/")+1, 0; i+length <= len(parts); i++ {
			if matches, _ := path.Match(pattern, path.Join(parts[i:i+length]...)); matches {
				return true
			}
		}
	}
	return false
}

// readyTests makes a verifier's own test script executable. An image without one gets the task's tests.
func (b *box) readyTests(ctx context.Context, step taskdir.Step) error {
	own, err := b.system.Pack(ctx, path.Join(testsDir, taskdir.TestScript), maxArtifactBytes)
	switch {
	case err != nil:
		return err
	case len(own) == 0:
		return b.apply(ctx, upload(testsDir, step.Tests))
	case own[0].Kind != sdk.Regular || own[0].Mode&0o111 == 0o111:
		return nil
	}
	own[0].Mode |= 0o111
	return b.apply(ctx, own)
}

// test runs the tests with an empty reward folder, and reads it once nothing is left to write there.
func (w *world) test(ctx context.Context, b *box, step taskdir.Step) (taskdir.Reward, string, error) {
	if err := b.apply(ctx, emptyRewardDir); err != nil {
		return nil, "", err
	}
	script := "/" + path.Join(testsDir, taskdir.TestScript)
	end, err := b.run(ctx, command{script: script, user: step.Verifier.User, env: w.resolve(step.VerifierEnv), timeout: step.Verifier.Timeout})
	if err == nil {
		err = b.system.Halt(ctx)
	}
	if err != nil {
		return nil, "", err
	}
	if end.timedOut {
		return nil, "", fmt.Errorf("%s within their %v: %s %v", NoReward, step.Verifier.Timeout, script, end)
	}
	for _, name := range []string{taskdir.RewardJSON, taskdir.RewardText} {
		found, err := b.system.Pack(ctx, path.Join(rewardDir, name), taskdir.MaxRewardBytes)
		if _, denied := errors.AsType[*sdk.Denial](err); err != nil && !denied {
			return nil, "", err
		}
		var reward taskdir.Reward
		switch {
		case err != nil:
		case len(found) == 0:
			continue
		case found[0].Kind != sdk.Regular:
			err = errors.New("it is not a regular file")
		default:
			reward, err = taskdir.ParseReward(name, []byte(w.Conceal(string(found[0].Data))))
		}
		if err != nil {
			return nil, "", fmt.Errorf("%s that can be read: /%s/%s: %s", NoReward, rewardDir, name, err.Error())
		}
		return reward, end.output, nil
	}
	return nil, "", fmt.Errorf("%s: /%s has neither %s nor %s. %s %v", NoReward, rewardDir, taskdir.RewardText, taskdir.RewardJSON, script, end)
}
