package postgres

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A holder is a process that may claim runs. It locks a file named after it, so whoever can lock
// that file knows that it is dead. A frozen process keeps its lock.
type holder struct {
	id, dir string
	lock    *flock.Flock
}

func newHolder(dir string) (holder, error) {
	h := holder{id: rand.Text(), dir: dir}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return h, err
	}
	h.lock = flock.New(filepath.Join(dir, h.id))
	return h, h.lock.Lock()
}

// eachDead calls bury for each dead holder in the folder, and then forgets it.
func (h holder) eachDead(bury func(id string) error) error {
	files, _ := os.ReadDir(h.dir) // Without the folder, leases still run out.
	for _, file := range files {
		// Making the file anew would show a live holder as dead.
		probe := flock.New(filepath.Join(h.dir, file.Name()), flock.SetFlag(os.O_RDONLY))
		if dead, _ := probe.TryLock(); !dead {
			continue
		}
		err := bury(file.Name())
		if err == nil {
			_ = os.Remove(probe.Path())
		}
		if _ = probe.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (h holder) leave() {
	_ = os.Remove(h.lock.Path()) // The next process removes one that is left.
	_ = h.lock.Close()
}
