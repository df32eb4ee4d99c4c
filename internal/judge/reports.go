package judge

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

// Reports are the Markdown files that an agent has written, by path.
type Reports map[string]ReportFile

// A ReportFile is a Markdown file as the agent last wrote it.
type ReportFile struct {
	Path string
	Ref  int
	Blob event.Digest
}

// Apply takes in the changes of one call.
func (r Reports) Apply(result *event.ToolResult) {
	for _, change := range result.Changes {
		name := string(change.Path)
		if change.Kind == sandbox.Regular && change.Blob != "" && strings.EqualFold(path.Ext(name), ".md") {
			r[name] = ReportFile{Path: name, Ref: result.Ref, Blob: change.Blob}
		} else if change.Kind != sandbox.Folder {
			maps.DeleteFunc(r, func(held string, _ ReportFile) bool { return held == name || strings.HasPrefix(held, name+"/") })
		}
	}
}

// Foremost returns the files that the task names, and then the latest: a checkout can change
// hundreds.
func (r Reports) Foremost(task string) []ReportFile {
	const most = 4
	rank := func(file ReportFile) int {
		return slices.Index([]bool{strings.Contains(task, file.Path), strings.Contains(task, path.Base(file.Path)), true}, true)
	}
	files := slices.SortedFunc(maps.Values(r), func(a, b ReportFile) int {
		return cmp.Or(rank(a)-rank(b), b.Ref-a.Ref, strings.Compare(a.Path, b.Path))
	})
	return files[:min(len(files), most)]
}
