package taskdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	// searchDepth reaches the tasks of a downloaded data set, which lie in ORG/ID/NAME at the deepest.
	searchDepth = 3
	// maxVisited bounds the search of a folder that was named by mistake.
	maxVisited = 50_000
)

// Find returns the folder itself if it is a task, and otherwise the tasks below it, in order.
func Find(dir string) ([]string, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, errors.New("there is no such folder")
	}
	var tasks []string
	visited := 0
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		full := filepath.Join(dir, name)
		if visited++; err == nil && visited > maxVisited {
			err = fmt.Errorf("it has more than %d files outside tasks; name the folder that holds the tasks", maxVisited)
		}
		if err != nil {
			return err
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		switch isTask := !hidden && holds(full, ConfigFile); {
		case isTask && !entry.IsDir():
			return fmt.Errorf("%s is a link to a task; put a copy in its place, or name the task itself", name)
		case !entry.IsDir():
			return nil
		case isTask:
			tasks = append(tasks, full)
		case !hidden && holds(full, "instruction.md"):
			return fmt.Errorf("%s is missing; an empty one will do", filepath.Join(name, ConfigFile))
		case !hidden && strings.Count(name, "/") < searchDepth-1:
			return nil
		}
		return fs.SkipDir
	})
	if err == nil && len(tasks) == 0 {
		err = fmt.Errorf("there is no %s in it, or within %d levels below it", ConfigFile, searchDepth)
	}
	return tasks, err
}

func holds(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
