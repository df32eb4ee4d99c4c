package scaffold

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/inquest-eval/inquest/internal/mistake"
)

var validName = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

// Name returns the name that a folder gives what is made in it.
func Name(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	name := filepath.Base(absolute)
	if err == nil && (len(name) > 64 || !validName.MatchString(name)) {
		err = mistake.New("the folder's name becomes the scenario's, so it takes at most 64 lower-case letters, digits and hyphens; %q does not fit", name)
	}
	return name, err
}

// Write puts files into a folder that is new or empty.
func Write(dir string, files map[string][]byte) error {
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return mistake.New("%s is not empty; name a new folder", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for name, data := range files {
		path, mode := filepath.Join(dir, name), fs.FileMode(0o644)
		if filepath.Ext(name) == ".sh" {
			mode = 0o755
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, mode)); err != nil {
			return err
		}
	}
	return nil
}
