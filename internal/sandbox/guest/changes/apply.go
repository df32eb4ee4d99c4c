package changes

import (
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// Apply makes one change, which Collect will not report. Missing folders are created. An
// Oversize file becomes one of zeros, and anything Special a FIFO.
func (t *Tracker) Apply(change sdk.Change) error {
	for name := range strings.SplitSeq(change.Path, "/") {
		if name == "" || name == "." || name == ".." {
			return errors.New("not a plain path below the workspace")
		}
	}
	parentPath, name := split(change.Path)
	parent, err := openBeneath(t.workspace, parentPath, unix.O_DIRECTORY)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		if change.Kind == sdk.Deleted {
			return nil
		}
		if err := t.Apply(sdk.Change{Path: parentPath, Kind: sdk.Folder, Mode: 0o755}); err != nil {
			return err
		}
		parent, err = openBeneath(t.workspace, parentPath, unix.O_DIRECTORY)
	}
	if err != nil {
		return err
	}
	defer unix.Close(parent)
	now, err := t.create(parent, name, change)
	if err != nil {
		return err
	}
	return t.remember(change.Path, now)
}

// create returns the node for what it made, or nil for a deletion.
func (t *Tracker) create(parent int, name string, change sdk.Change) (*node, error) {
	now := &node{kind: change.Kind, mode: fromFileMode(change.Mode), oversize: change.Oversize}
	var stat unix.Stat_t
	if change.Kind == sdk.Folder && unix.Fstatat(parent, name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && kindOf(&stat) == sdk.Folder {
		if stat.Mode&^unix.S_IFMT == now.mode {
			return now, nil // Spares a folder that is read-only.
		}
		return now, chmod(parent, name, now.mode)
	}
	var build func() error
	switch change.Kind {
	case sdk.Deleted:
		return nil, removeAll(parent, name)
	case sdk.Folder:
		build = func() error { return errors.Join(unix.Mkdirat(parent, name, 0o700), chmod(parent, name, now.mode)) }
	case sdk.Special:
		build = func() error { return errors.Join(unix.Mkfifoat(parent, name, 0o600), chmod(parent, name, now.mode)) }
	case sdk.Symlink:
		now.mode, now.size, now.digest = 0o777, int64(len(change.Data)), maphash.Bytes(t.seed, change.Data)
		build = func() error { return unix.Symlinkat(string(change.Data), parent, name) }
	case sdk.Regular:
		now.size, now.digest = int64(len(change.Data)), maphash.Bytes(t.seed, change.Data)
		if change.Oversize {
			now.size = change.Size
		}
		build = func() error { return createFile(parent, name, change.Data, now) }
	default:
		return nil, fmt.Errorf("unknown kind of change %q", change.Kind)
	}
	if err := removeAll(parent, name); err != nil {
		return nil, err
	}
	return now, build()
}

func createFile(parent int, name string, data []byte, now *node) error {
	fd, err := unix.Openat(parent, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	defer file.Close()
	if now.oversize {
		err = file.Truncate(now.size)
	} else {
		_, err = file.Write(data)
	}
	var stat unix.Stat_t
	err = errors.Join(err, unix.Fchmod(fd, now.mode), unix.Fstat(fd, &stat))
	now.stamp = stampOf(&stat)
	return err
}

func chmod(parent int, name string, mode uint32) error {
	fd, err := openBeneath(parent, name, unix.O_RDONLY)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Fchmod(fd, mode)
}

// remember records a path's new state, or its deletion, as already reported.
func (t *Tracker) remember(path string, now *node) error {
	folder := t.root
	for start := 0; ; {
		children, err := t.childrenOf(folder, path[:max(start-1, 0)])
		if err != nil {
			return err
		}
		name, _, deeper := strings.Cut(path[start:], "/")
		known := children[name]
		isFolder := known != nil && known.kind == sdk.Folder
		switch {
		case deeper && !isFolder:
			// A command made this folder since the last Collect. No real mode matches, so the
			// next one still reports it.
			known = &node{kind: sdk.Folder, mode: unix.S_IFMT}
			children[name] = known
		case deeper:
		case now == nil:
			delete(children, name)
		case isFolder && now.kind == sdk.Folder:
			known.mode = now.mode
		default:
			children[name] = now
		}
		if !deeper {
			return nil
		}
		folder, start = known, start+len(name)+1
	}
}
