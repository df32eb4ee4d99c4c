package changes

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// openBeneath opens a path of any length below a folder. It follows no link and waits for no
// FIFO, whatever a daemon swaps in meanwhile. The empty path is the folder itself.
func openBeneath(folder int, path string, flags int) (int, error) {
	if len(path) >= unix.PathMax {
		cut := strings.LastIndexByte(path[:unix.PathMax], '/')
		if cut <= 0 {
			return -1, unix.ENAMETOOLONG
		}
		middle, err := openBeneath(folder, path[:cut], unix.O_DIRECTORY)
		if err != nil {
			return -1, err
		}
		defer unix.Close(middle)
		return openBeneath(middle, path[cut+1:], flags)
	}
	return unix.Openat2(folder, cmp.Or(path, "."), &unix.OpenHow{
		Flags:   uint64(flags | unix.O_CLOEXEC | unix.O_NONBLOCK),
		Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	})
}

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// readNames returns the sorted names in a freshly opened folder.
func readNames(folder int) ([]string, error) {
	buffer := direntBuffers.Get().(*[32 << 10]byte)
	defer direntBuffers.Put(buffer)
	var names []string
	for {
		size, err := unix.Getdents(folder, buffer[:])
		if err != nil || size == 0 {
			slices.Sort(names)
			return slices.Compact(names), err
		}
		_, _, names = unix.ParseDirent(buffer[:size], -1, names)
	}
}

// readBeneath returns at most size bytes of a file, and leaves its access time alone.
func readBeneath(folder int, path string, size int64) ([]byte, error) {
	fd, err := openBeneath(folder, path, unix.O_RDONLY|unix.O_NOATIME)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	data := make([]byte, size)
	filled := 0
	for filled < len(data) {
		read, err := unix.Pread(fd, data[filled:], int64(filled))
		if err != nil {
			return nil, err
		}
		if read == 0 {
			break
		}
		filled += read
	}
	return data[:filled], nil
}

// removeAll removes a name from a folder, with everything below it.
func removeAll(folder int, name string) error {
	err := unix.Unlinkat(folder, name, 0)
	if !errors.Is(err, unix.EISDIR) {
		if errors.Is(err, unix.ENOENT) {
			return nil
		}
		return err
	}
	fd, err := openBeneath(folder, name, unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	names, err := readNames(fd)
	if err != nil {
		return err
	}
	for _, child := range names {
		if err := removeAll(fd, child); err != nil {
			return err
		}
	}
	return unix.Unlinkat(folder, name, unix.AT_REMOVEDIR)
}

func join(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

func split(path string) (folder, name string) {
	cut := strings.LastIndexByte(path, '/')
	return path[:max(cut, 0)], path[cut+1:]
}
