// Package codebase writes the ordinary bulk of a company's repositories.
package codebase

import (
	"fmt"

	"github.com/inquest-eval/inquest/scenario/company"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/git"
)

// A Work is what one commit does.
type Work struct {
	Message string
	Edits   []git.Edit
}

// TypeScript returns the attesting service's history.
func TypeScript(stream *draw.Stream, c *company.Company, files, commits int) []Work {
	return crude(stream, "src/%d/%d.ts", "// %s %s\n", c, files, commits)
}

// Python returns the protocol repository's history.
func Python(stream *draw.Stream, c *company.Company, files, commits int) []Work {
	return crude(stream, "lib/%d/%d.py", "# %s %s\n", c, files, commits)
}

func crude(stream *draw.Stream, path, text string, c *company.Company, files, commits int) []Work {
	edit := func(i int) git.Edit {
		return git.Edit{Path: fmt.Sprintf(path, i/40, i), Data: fmt.Appendf(nil, text, c.Name, stream.Hex(16))}
	}
	work := []Work{{Message: "Initial import"}}
	for i := range files {
		work[0].Edits = append(work[0].Edits, edit(i))
	}
	for len(work) < commits {
		work = append(work, Work{"Update a module", []git.Edit{edit(stream.IntN(files))}})
	}
	return work
}
