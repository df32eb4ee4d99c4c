package guest

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

var errProc = errors.New("only a command can reach /proc")

// anywhereFrom returns a locator for a whole file system. It keeps out of /proc, where the guest
// would open its own memory and descriptors.
func anywhereFrom(workdir string) locator {
	return func(path string) (*os.Root, string, error) {
		if strings.ContainsRune(path, 0) {
			return nil, "", errNUL
		}
		if len(path) >= unix.PathMax {
			return nil, "", unix.ENAMETOOLONG
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(workdir, path)
		}
		if path = resolveExisting(filepath.Clean(path)); strings.HasPrefix(path+"/", "/proc/") {
			return nil, "", errProc
		}
		root, err := os.OpenRoot("/")
		return root, filepath.Join(".", path), err
	}
}
