package scaffold

import (
	"bytes"
	"embed"
	"io/fs"
	"strings"
)

//go:embed task
var task embed.FS

// TaskDirectory returns the files of a small task in Harbor's format.
func TaskDirectory(name string) (map[string][]byte, error) {
	files := map[string][]byte{}
	return files, fs.WalkDir(task, "task", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := task.ReadFile(path)
		files[strings.TrimPrefix(path, "task/")] = bytes.ReplaceAll(data, []byte("TASK-NAME"), []byte(name))
		return err
	})
}
