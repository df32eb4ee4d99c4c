package cli

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/compare"
	"github.com/inquest-eval/inquest/internal/event"
)

// A sourceFinder turns the arguments of compare into runs. It opens the store only for a name
// that is no file's.
type sourceFinder struct {
	ctx    context.Context
	stdin  io.Reader
	stored []event.Summary
}

func (f *sourceFinder) findWithBaseline(names []string, baseline string) ([]compare.Source, *compare.Source, error) {
	if slices.Contains(names, baseline) {
		return nil, nil, wrongCall("%s cannot be its own baseline", baseline)
	}
	sources, err := f.findAll(append([]string{baseline}, names...))
	if err != nil {
		return nil, nil, err
	}
	for _, source := range sources {
		if len(source.Runs) == 0 {
			return nil, nil, wrongCall("the label %s has no runs but those that it would be held against", source.Name)
		}
	}
	return sources[1:], &sources[0], nil
}

// findAll gives a label none of the runs that a batch or a file names, so that tonight's runs can
// be held against last night's under the same label.
func (f *sourceFinder) findAll(names []string) ([]compare.Source, error) {
	var sources []compare.Source
	var labels []int
	named := map[[2]string]bool{}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			continue
		}
		runs, isLabel, err := f.find(name)
		if err != nil {
			return nil, err
		}
		if isLabel {
			labels = append(labels, len(sources))
		} else {
			for _, run := range runs {
				named[[2]string{run.RunID, run.Label}] = true
			}
		}
		sources = append(sources, compare.Source{Name: name, Runs: runs})
	}
	for _, at := range labels {
		sources[at].Runs = slices.DeleteFunc(sources[at].Runs, func(run event.Summary) bool { return named[[2]string{run.RunID, run.Label}] })
	}
	return sources, nil
}

func (f *sourceFinder) find(name string) (runs []event.Summary, isLabel bool, err error) {
	if info, err := os.Stat(name); name == "-" || err == nil && !info.IsDir() {
		if runs, err = f.read(name); err != nil {
			return nil, false, wrongCall("cannot read the results in %s: %w", name, err)
		}
		return runs, false, nil
	}
	if err := f.load(); err != nil {
		return nil, false, err
	}
	if runs = f.matching(func(run *event.Summary) bool { return run.Label == name }); len(runs) > 0 {
		return runs, true, nil
	}
	runs = f.matching(func(run *event.Summary) bool { return name != "" && strings.HasPrefix(run.BatchID, name) })
	switch {
	case len(runs) == 0:
		return nil, false, wrongCall("%q is not a file, nor a label or a batch in %s; see inquest runs", name, storeName())
	case slices.ContainsFunc(runs, func(run event.Summary) bool { return run.BatchID != runs[0].BatchID }):
		return nil, false, wrongCall("more than one batch's id starts with %q; give more of it", name)
	}
	return runs, false, nil
}

func (f *sourceFinder) read(name string) ([]event.Summary, error) {
	if name == "-" {
		return compare.ReadResults(f.stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return compare.ReadResults(file)
}

func (f *sourceFinder) load() error {
	if f.stored != nil {
		return nil
	}
	runs, err := openStore(f.ctx)
	if err != nil {
		return err
	}
	defer runs.Close()
	f.stored, err = runs.Runs(f.ctx, "")
	return err
}

func (f *sourceFinder) matching(matches func(*event.Summary) bool) []event.Summary {
	var runs []event.Summary
	for i := range f.stored {
		if matches(&f.stored[i]) {
			runs = append(runs, f.stored[i])
		}
	}
	return runs
}
