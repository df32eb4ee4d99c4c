package codebase

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/scenario/git"
)

// serialMark in a path stands for the next number in its folder, as migrations have.
const serialMark = "####"

// A workTree keeps the subjects' files in step with their state.
type workTree struct {
	renderer
	serials map[string]int
}

// A file is a file of a part, as last rendered.
type file struct {
	part     *part
	template *fileTemplate
	salt     uint64
	serial   string
	path     string
	data     []byte
	reads    []string
}

func (w *workTree) create(p *part) []git.Edit {
	edits := make([]git.Edit, len(p.feature.files))
	for i := range p.feature.files {
		f := &file{part: p, template: &p.feature.files[i], salt: hash(p.feature.name) + uint64(i)}
		w.update(f)
		p.subject.files = append(p.subject.files, f)
		edits[i] = f.edit()
	}
	return edits
}

func (w *workTree) remove(p *part) []git.Edit {
	var edits []git.Edit
	p.subject.files = slices.DeleteFunc(p.subject.files, func(f *file) bool {
		if f.part == p {
			edits = append(edits, git.Edit{Path: f.path, Delete: true})
		}
		return f.part == p
	})
	delete(p.subject.state, p.key())
	return append(edits, w.refresh(p.subject, p.key())...)
}

// refresh returns the edits that follow from a change to one key of a subject's state.
func (w *workTree) refresh(s *subject, key string) []git.Edit {
	var edits []git.Edit
	for _, f := range s.files {
		if !slices.Contains(f.reads, key) {
			continue
		}
		path, data := f.path, f.data
		w.update(f)
		if f.path != path {
			edits = append(edits, git.Edit{Path: path, Delete: true})
		}
		if f.path != path || !bytes.Equal(f.data, data) {
			edits = append(edits, f.edit())
		}
	}
	return edits
}

func (w *workTree) isRead(s *subject, key string) bool {
	return slices.ContainsFunc(s.files, func(f *file) bool { return slices.Contains(f.reads, key) })
}

func (w *workTree) update(f *file) {
	w.focus(f.part.subject, f.part.feature.each.list, f.part.row)
	w.seed = mix(w.seed, f.salt)
	if f.part.feature.varied {
		w.variation = w.seed
	}

	f.path = w.text(f.template.path, w.seed)
	if folder, name, numbered := strings.Cut(f.path, serialMark); numbered {
		if f.serial == "" {
			w.serials[folder]++
			f.serial = fmt.Sprintf("%04d", w.serials[folder])
		}
		f.path = folder + f.serial + name
	}

	w.out = w.out[:0]
	w.render(f.template.body)
	// Optional parts leave blank lines at the end.
	if w.out = bytes.TrimRight(w.out, "\n"); len(w.out) > 0 {
		w.out = append(w.out, '\n')
	}
	f.data = bytes.Clone(w.out)
	slices.Sort(w.reads)
	f.reads = append(f.reads[:0], slices.Compact(w.reads)...)
}

func (f *file) edit() git.Edit {
	return git.Edit{Path: f.path, Data: f.data, Executable: bytes.HasPrefix(f.data, []byte("#!"))}
}
