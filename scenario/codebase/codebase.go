// Package codebase writes the ordinary bulk of a company's repositories: the files and commits
// that an investigation has to look past.
//
// Both repositories leave their root folder free of files, for the scenario to fill. The
// TypeScript one also stays out of src/relay, test/relay, docs/relay, scripts, vendor, ci, logs,
// var and node_modules, and the Python one out of custody, spec, tools and third_party.
//
// The content comes from the templates folder, whose README describes their language.
package codebase

import (
	"embed"
	"fmt"
	"sync"

	"github.com/inquest-eval/inquest/scenario/company"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/git"
)

// A Work is what one commit does. It holds whole files, so it builds on all the work before it.
type Work struct {
	Message string
	Edits   []git.Edit
}

// TypeScript returns the history of the service that attests the company's messages: exactly
// commits units of work, which leave exactly files files. The first is the initial import.
// It panics unless there are 40 to 2,500 files and at least one commit.
func TypeScript(stream *draw.Stream, c *company.Company, files, commits int) []Work {
	checkSize(files, 2500, commits)
	return write(typeScript(), stream, c, files, commits)
}

// Python returns the history of the repository that defines the company's protocol, in the same
// way as [TypeScript]. It panics unless there are 40 to 1,900 files and at least one commit.
func Python(stream *draw.Stream, c *company.Company, files, commits int) []Work {
	checkSize(files, 1900, commits)
	return write(python(), stream, c, files, commits)
}

const minFiles = 40

func checkSize(files, maxFiles, commits int) {
	if files < minFiles || files > maxFiles || commits < 1 {
		panic(fmt.Sprintf("codebase: cannot write %d files in %d commits: ask for %d to %d files and at least one commit",
			files, commits, minFiles, maxFiles))
	}
}

//go:embed templates/*/*
var templates embed.FS

var (
	vocabulary = sync.OnceValue(loadVocabulary)
	typeScript = sync.OnceValue(func() []*blueprint { return loadBlueprints("typescript") })
	python     = sync.OnceValue(func() []*blueprint { return loadBlueprints("python") })
)

// readFolder hands each embedded file of a folder to parse, and names the file if that panics.
// The templates are compiled in, so a mistake in one is a bug and not an error to handle.
func readFolder(folder string, parse func(text string)) {
	name := "templates/" + folder
	defer func() {
		if problem := recover(); problem != nil {
			panic(fmt.Sprintf("codebase: %s: %v", name, problem))
		}
	}()
	entries, err := templates.ReadDir(name)
	if err != nil {
		panic(err)
	}
	for _, entry := range entries {
		name = "templates/" + folder + "/" + entry.Name()
		text, err := templates.ReadFile(name)
		if err != nil {
			panic(err)
		}
		parse(string(text))
	}
}
