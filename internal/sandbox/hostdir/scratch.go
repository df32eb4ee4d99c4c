// Package hostdir keeps the folders on the host that sandboxes are built from.
package hostdir

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/inquest-eval/inquest/internal/cache"
)

// A Store is a folder that several processes share.
type Store struct {
	Dir string
	// Owner is the user and group id that sandboxes have on the host, or 0 for the caller's own.
	Owner int
}

// NewSocketDir returns an empty folder that sandboxes may write to. If this process dies
// before it calls remove, the next one to use the store removes the folder.
func (s Store) NewSocketDir() (dir string, remove func(), err error) {
	scratch, remove, err := s.NewScratch()
	if err != nil {
		return "", nil, fmt.Errorf("create a folder for sockets: %w", err)
	}
	dir = filepath.Join(scratch, "sockets")
	if err := s.makeFolder(dir); err != nil {
		remove()
		return "", nil, fmt.Errorf("create a folder for sockets: %w", err)
	}
	return dir, remove, nil
}

// Sweep removes the scratch folders of processes that have died.
func (s Store) Sweep() error {
	all, err := s.lockScratch()
	if err != nil {
		return fmt.Errorf("sweep the cache: %w", err)
	}
	defer all.Close()
	sweep(all)
	return nil
}

// NewScratch returns a folder that is locked for as long as this process has a use for it.
func (s Store) NewScratch() (dir string, remove func(), err error) {
	// Holding the parent keeps a sweep from seeing the folder before it is locked.
	all, err := s.lockScratch()
	if err != nil {
		return "", nil, err
	}
	defer all.Close()
	sweep(all)
	if dir, err = os.MkdirTemp(all.Name(), ""); err != nil {
		return "", nil, err
	}
	held, err := lock(dir, unix.LOCK_EX)
	if err != nil {
		return "", nil, err
	}
	return dir, sync.OnceFunc(func() {
		removeTree(dir)
		held.Close()
	}), nil
}

func (s Store) lockScratch() (*os.File, error) {
	// Private, since what lies below may belong to the sandboxes' user.
	dir := filepath.Join(s.Dir, "scratch")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return lock(dir, unix.LOCK_EX)
}

func sweep(all *os.File) {
	names, _ := all.Readdirnames(0)
	for _, name := range names {
		dir := filepath.Join(all.Name(), name)
		if abandoned, err := lock(dir, unix.LOCK_EX|unix.LOCK_NB); err == nil {
			removeTree(dir)
			abandoned.Close()
		}
	}
}

// lock locks a folder itself, so that there is no lock file to leave behind.
func lock(dir string, how int) (*os.File, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), how); err != nil {
		folder.Close()
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return folder, nil
}

// removeTree leaves what it cannot remove to a later sweep.
func removeTree(dir string) { _ = cache.RemoveTree(dir) }

// makeFolder sets the mode in so many words, because the caller's umask must not show inside.
func (s Store) makeFolder(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	if s.Owner != 0 {
		if err := os.Chown(dir, s.Owner, s.Owner); err != nil {
			return err
		}
	}
	return os.Chmod(dir, 0o755)
}
