// Package scaffold writes a new scenario or task that passes the audit as it stands.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/inquest-eval/inquest/internal/mistake"
)

// Module is the path that a scenario's module imports Inquest by.
const Module = "github.com/inquest-eval/inquest"

// The example is a package of this module too, so that it is compiled, linted and audited here.
//
//go:embed incident/*.go main.go.txt
var example embed.FS

const exampleName = "starved-pool"

// GoModule returns the files of a module that builds inquest with one more scenario. Source is a
// clone of Inquest, whose versions of all dependencies it takes.
func GoModule(name, source string) (map[string][]byte, error) {
	requirements, err := requirementsOf(name, source)
	if err != nil {
		return nil, err
	}
	sums, err := os.ReadFile(filepath.Join(source, "go.sum"))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"go.mod": requirements, "go.sum": sums, ".gitignore": []byte("/" + name + "\n")}
	return files, fs.WalkDir(example, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := example.ReadFile(path)
		files[strings.TrimSuffix(path, ".txt")] = bytes.ReplaceAll(data, []byte(exampleName), []byte(name))
		return err
	})
}

func requirementsOf(name, source string) ([]byte, error) {
	source, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(source, "go.mod"))
	if err != nil || modfile.ModulePath(data) != Module {
		return nil, mistake.New("%s is not a clone of Inquest, which a scenario is built against; name one with %s", source, mistake.Field("source"))
	}
	file, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, err
	}
	required := []*modfile.Require{{Mod: module.Version{Path: Module, Version: "v0.0.0"}}}
	for _, theirs := range file.Require {
		required = append(required, &modfile.Require{Mod: theirs.Mod, Indirect: true})
	}
	own := new(modfile.File)
	if err := errors.Join(own.AddModuleStmt("example.com/"+name), own.AddGoStmt(file.Go.Version), own.AddReplace(Module, "", source, "")); err != nil {
		return nil, err
	}
	own.SetRequireSeparateIndirect(required)
	return own.Format()
}
