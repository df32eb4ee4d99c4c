package audit

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/verify"
	"github.com/inquest-eval/inquest/scenario"
)

// reproductionFaults generates the seed a second time, and requires the same bytes, the same
// score from the verifier, and the same score from playing again.
func (f *field) reproductionFaults(ctx context.Context, first *run) []string {
	twin, err := f.newField(ctx)
	if err != nil {
		return []string{err.Error()}
	}
	ours, theirs := f.parts(), twin.parts()
	for i, part := range ours {
		if part != theirs[i] {
			return []string{fmt.Sprintf("generating the seed twice gives different %s; draw only from the seed, and sort what comes from a map", part.name)}
		}
	}
	if first.err != nil {
		return nil
	}
	twin.stage = f.stage
	checks := []func(context.Context, *run) []string{twin.verifierFaults, twin.secondRunFaults}
	return slices.Concat(each(checks, func(check func(context.Context, *run) []string) []string { return check(ctx, first) })...)
}

func (f *field) verifierFaults(ctx context.Context, first *run) []string {
	verifier := verify.Verifier{Store: first.log, Backend: f.backend(), Scenarios: []scenario.Scenario{f.fixed(f.instance)}, Progress: io.Discard}
	var report verify.Report
	err := f.inSlot(ctx, func() (err error) {
		report, err = verifier.Verify(ctx, first.summary)
		return err
	})
	switch {
	case err != nil:
		return []string{"the verifier broke: " + err.Error()}
	case report.Fault != nil:
		return []string{"the verifier cannot recompute the score from the log, at " + report.Fault.Error()}
	}
	return nil
}

func (f *field) secondRunFaults(ctx context.Context, first *run) []string {
	second := f.play(ctx, first.agent, freshLabs)
	was, now := first.summary, second.summary
	switch {
	case second.err != nil:
		return []string{"playing the seed again: " + second.err.Error()}
	case was.Passed != now.Passed || *was.Score != *now.Score || !reflect.DeepEqual(was.Dimensions, now.Dimensions):
		return []string{fmt.Sprintf("playing the seed again gives another scorecard (%d points, then %d); the world and the grader must draw only from the seed", *was.Score, *now.Score)}
	}
	return nil
}

// A part is the digest of one thing that an instance consists of.
type part struct{ name, digest string }

func (f *field) parts() []part {
	in := f.instance
	return []part{
		{"task texts", digest(in.Task)},
		{"files", digestFiles(in.Files)},
		{"settings", digest(in.ReadOnly, in.Outputs, in.Env)},
		{"services", digestServices(in.Services)},
		{"tools", digest(f.tools)},
	}
}

// fingerprint tells instances apart, also those that differ only in what their worlds answer.
func (r *run) fingerprint() string {
	var answers []string
	for _, step := range r.tape {
		if !step.InSandbox() {
			answers = append(answers, step.Result.Output)
		}
	}
	return digest(r.parts(), answers)
}

func digest(values ...any) string { return string(event.Sum(fmt.Appendf(nil, "%#v", values))) }

func digestFiles(files []scenario.File) string {
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintf(hash, "%q %t %d\n", file.Path, file.Executable, len(file.Data))
		hash.Write(file.Data)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func digestServices(services []scenario.Service) string {
	var described []any
	for _, service := range services {
		files := digestFiles(service.Files)
		service.Files = nil
		described = append(described, service, files)
	}
	return digest(described...)
}
