// Package harbortest writes task directories for tests.
package harbortest

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Files are a task's by their paths. A content that starts with [Link] makes a link, and
// [Absent] no file.
type Files map[string]string

// The contents that mean something else.
const (
	Link   = "-> "
	Absent = "<absent>"
)

// Write returns the folder of a task that asks for the word "done" in /app/out, with these files
// added or replaced.
func Write(tb testing.TB, changed Files) string {
	tb.Helper()
	files := Files{
		"task.toml":         "",
		"instruction.md":    "Write done to /app/out.\n",
		"solution/solve.sh": "#!/bin/bash\necho done >/app/out\n",
		"tests/test.sh":     "#!/bin/bash\ngrep -cx done /app/out >/logs/verifier/reward.txt || echo 0 >/logs/verifier/reward.txt\n",
	}
	maps.Copy(files, changed)
	dir := filepath.Join(tb.TempDir(), "task")
	for name, content := range files {
		path := filepath.Join(dir, name)
		var err error
		if target, isLink := strings.CutPrefix(content, Link); isLink {
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.Symlink(target, path))
		} else if content != Absent {
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}
