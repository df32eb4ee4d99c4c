package compare

import (
	"slices"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/mistake"
)

// A Finder returns the runs that a name stands for, and whether the name is their label.
type Finder func(name string) (runs []event.Summary, isLabel bool, err error)

// Sources gives a label none of the runs that a batch or a file names, so that tonight's runs can
// be held against last night's under the same label.
func (find Finder) Sources(names []string) ([]Source, error) {
	var sources []Source
	var labels []int
	named := map[[2]string]bool{}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			continue
		}
		runs, isLabel, err := find(name)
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
		sources = append(sources, Source{Name: name, Runs: runs})
	}
	for _, at := range labels {
		sources[at].Runs = slices.DeleteFunc(sources[at].Runs, func(run event.Summary) bool { return named[[2]string{run.RunID, run.Label}] })
	}
	return sources, nil
}

// WithBaseline is [Finder.Sources] for a comparison with a [Gate].
func (find Finder) WithBaseline(names []string, baseline string) ([]Source, *Source, error) {
	if slices.Contains(names, baseline) {
		return nil, nil, mistake.New("%s cannot be its own baseline", baseline)
	}
	sources, err := find.Sources(append([]string{baseline}, names...))
	if err != nil {
		return nil, nil, err
	}
	for _, source := range sources {
		if len(source.Runs) == 0 {
			return nil, nil, mistake.New("the label %s has no runs but those that it would be held against", source.Name)
		}
	}
	return sources[1:], &sources[0], nil
}
