package archive

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

// statusPath is in every archive that was written with the run's instance.
const statusPath = "repositories/status.json"

// Larger files, and those after so much content, are left out of the diffs.
const (
	maxDiffedFileBytes = 4 << 20
	maxDiffedBytes     = 64 << 20
)

// changes follow what a run did to its instance's files.
type changes struct {
	instance  *scenario.Instance
	log       store.Reader
	workspace *scenario.Workspace
	latest    map[string]event.Change
}

func newChanges(instance *scenario.Instance, log store.Reader) *changes {
	return &changes{instance: instance, log: log, workspace: scenario.NewWorkspace(instance), latest: map[string]event.Change{}}
}

func (c *changes) apply(ctx context.Context, result *event.ToolResult) error {
	for _, logged := range result.Changes {
		path := string(logged.Path)
		c.latest[path] = logged
		data, err := c.content(ctx, path)
		if err != nil {
			return err
		}
		c.workspace.Apply(result.Ref, []sandbox.Change{{Path: path, Kind: logged.Kind, Mode: logged.Mode, Data: data, Oversize: logged.Oversize}})
	}
	return nil
}

func (c *changes) content(ctx context.Context, path string) ([]byte, error) {
	if blob := c.latest[path].Blob; blob != "" {
		return c.log.Blob(ctx, blob)
	}
	return nil, nil
}

// A repository is a Git work tree of the instance. The one at "" is the rest of the workspace.
type repository struct {
	Folder string       `json:"folder"`
	Diff   string       `json:"diff"`
	Files  []FileStatus `json:"files"`
	// GitFiles counts the changed files below .git, which no diff shows.
	GitFiles int `json:"git_files_changed"`
	diff     bytes.Buffer
	// ends holds where each file's part of the diff ends.
	ends []int
}

// A FileStatus says how a file differs from the instance, and which call last changed it.
type FileStatus struct {
	// Path is relative to the repository.
	Path   event.Bytes  `json:"path"`
	Status string       `json:"status" enum:"added,modified,deleted,mode"`
	Ref    int          `json:"ref"`
	Blob   event.Digest `json:"blob,omitempty"`
	// Omitted says why the diff does not have the file.
	Omitted string `json:"omitted,omitempty" enum:"special,oversize,binary,large"`
}

// repositories returns the innermost first, and so the rest of the workspace last.
func (c *changes) repositories() []*repository {
	found := []*repository{{Diff: "workspace.diff", Files: []FileStatus{}}}
	for _, file := range c.instance.Files {
		if folder, ok := strings.CutSuffix(file.Path, "/.git/HEAD"); ok && isPlainPath(folder) {
			found = append(found, &repository{Folder: folder, Diff: "repositories/" + folder + ".diff", Files: []FileStatus{}})
		}
	}
	slices.SortFunc(found, func(a, b *repository) int { return strings.Compare(b.Folder, a.Folder) })
	return found
}

// A FileDiff is one file that differs from the instance.
type FileDiff struct {
	// Repository is the folder of the file's Git work tree, and empty outside one.
	Repository string `json:"repository"`
	FileStatus
	// Patch is the change as "git apply" reads it. It is empty if the file is omitted.
	Patch string `json:"patch"`
}

// A Diff is how a workspace differs from its instance.
type Diff struct {
	Files []FileDiff `json:"files"`
	// GitFiles counts the changed files below .git, which no patch shows.
	GitFiles int `json:"git_files_changed"`
}

// DiffOf returns what some of a run's results did to its instance. It omits the files that come
// after room bytes of content.
func DiffOf(ctx context.Context, log store.Reader, instance *scenario.Instance, results []*event.ToolResult, room int) (Diff, error) {
	c := newChanges(instance, log)
	for _, result := range results {
		if err := c.apply(ctx, result); err != nil {
			return Diff{}, err
		}
	}
	repositories, _, err := c.compare(ctx, room)
	diff := Diff{Files: []FileDiff{}}
	for _, r := range repositories {
		diff.GitFiles += r.GitFiles
		start := 0
		for i, file := range r.Files {
			diff.Files = append(diff.Files, FileDiff{Repository: r.Folder, FileStatus: file, Patch: string(r.diff.Bytes()[start:r.ends[i]])})
			start = r.ends[i]
		}
	}
	return diff, err
}

func (c *changes) parts(ctx context.Context) ([]part, error) {
	repositories, parts, err := c.compare(ctx, maxDiffedBytes)
	for _, r := range repositories {
		parts = append(parts, textPart(r.Diff, r.diff.Bytes()))
	}
	return append(parts, jsonPart(statusPath, repositories)), err
}

// compare returns the repositories, the rest of the workspace first, and the report files.
func (c *changes) compare(ctx context.Context, room int) (repositories []*repository, reports []part, err error) {
	repositories = c.repositories()
	for _, edit := range c.workspace.Edits("") {
		in := repositories[slices.IndexFunc(repositories, func(r *repository) bool {
			return r.Folder == "" || strings.HasPrefix(edit.Path, r.Folder+"/")
		})]
		path := strings.TrimPrefix(edit.Path, in.Folder+"/")
		if slices.Contains(strings.Split(strings.ToLower(path), "/"), ".git") {
			in.GitFiles++
			continue
		}
		before, after, err := c.versions(ctx, edit)
		if err != nil {
			return nil, nil, err
		}
		status := FileStatus{Path: event.Bytes(path), Status: statusOf(edit), Ref: edit.Ref}
		if edit.Kind != sandbox.Deleted {
			status.Blob = c.latest[edit.Path].Blob
		}
		if status.Omitted = c.omission(edit, before, after, room); status.Omitted == "" {
			room -= len(before.data) + len(after.data)
			if err := writeDiff(&in.diff, path, before, after); err != nil {
				return nil, nil, err
			}
		}
		in.Files, in.ends = append(in.Files, status), append(in.ends, in.diff.Len())
		if report := reportFolder + path; in.Folder == "" && c.isReport(edit) && isPlainPath(report) {
			reports = append(reports, textPart(report, after.data))
		}
	}
	slices.Reverse(repositories)
	return repositories, reports, nil
}

const reportFolder = "report/files/"

// isReport reports whether a file is one that the scenario asked for by name.
func (c *changes) isReport(edit scenario.Edit) bool {
	return edit.Kind == sandbox.Regular && !c.latest[edit.Path].Oversize && slices.Contains(c.instance.Outputs, edit.Path)
}

func (c *changes) versions(ctx context.Context, edit scenario.Edit) (before, after version, err error) {
	if original, existed := c.workspace.Original(edit.Path); existed {
		before = version{mode: gitMode(sandbox.Regular, original.Mode()), data: original.Data}
	}
	if edit.Kind != sandbox.Deleted {
		after.mode = gitMode(edit.Kind, edit.Mode)
		after.data, err = c.content(ctx, edit.Path)
	}
	return before, after, err
}

func statusOf(edit scenario.Edit) string {
	switch {
	case edit.Kind == sandbox.Deleted:
		return "deleted"
	case edit.Created:
		return "added"
	case edit.ModeOnly:
		return "mode"
	}
	return "modified"
}

func (c *changes) omission(edit scenario.Edit, before, after version, room int) string {
	switch {
	case edit.Kind == sandbox.Special:
		return "special"
	case edit.Kind != sandbox.Deleted && c.latest[edit.Path].Oversize:
		return "oversize"
	case edit.ModeOnly:
		return ""
	case bytes.IndexByte(before.data, 0) >= 0 || bytes.IndexByte(after.data, 0) >= 0:
		return "binary"
	case max(len(before.data), len(after.data)) > maxDiffedFileBytes || len(before.data)+len(after.data) > room:
		return "large"
	}
	return ""
}
