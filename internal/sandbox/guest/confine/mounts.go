package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/inquest-eval/inquest/internal/sandbox/wire"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

const (
	// One file system holds the workspace's changes, /tmp and the home folder.
	diskDir  = wire.SetupDir + "/disk"
	upperDir = diskDir + "/upper"
	workDir  = diskDir + "/work"
	tmpDir   = diskDir + "/tmp"
	homeDir  = diskDir + "/home"
	memfdDir = wire.SetupDir + "/memfd"
	shmDir   = "/dev/shm"

	// diskInodes also bounds the entries of a Collect.
	diskInodes   = 65536
	memoryInodes = 4096
)

// UnshareMounts gives the calling thread a mount namespace of its own.
func UnshareMounts() error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("create a mount namespace: %w", err)
	}
	return nil
}

func mountAll(config wire.Setup) (Handles, error) {
	// The namespace that bubblewrap made belongs to an outer user namespace.
	if err := UnshareMounts(); err != nil {
		return Handles{}, err
	}
	for _, step := range []func(wire.Setup) error{mountDisk, mountWorkspace, protectFolders, mountMemory, assembleRoot} {
		if err := step(config); err != nil {
			return Handles{}, err
		}
	}
	var handles Handles
	for path, handle := range map[string]*int{
		sdk.Workspace: &handles.Workspace, upperDir: &handles.Upper, wire.BaseDir: &handles.Base,
		shmDir: &handles.SharedMemory, memfdDir: &handles.Memfds,
	} {
		var err error
		if *handle, err = unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY, 0); err != nil {
			return Handles{}, fmt.Errorf("open %s: %w", path, err)
		}
	}
	return handles, mount("tmpfs", wire.SetupDir, "tmpfs", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV, "mode=555")
}

func mountDisk(config wire.Setup) error {
	if err := mountTmpfs(diskDir, fmt.Sprintf("size=%d,nr_inodes=%d", config.WorkspaceBytes, diskInodes)); err != nil {
		return err
	}
	for _, dir := range []string{upperDir, workDir, tmpDir, homeDir} {
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
	}
	return errors.Join(os.Chmod(tmpDir, fs.ModeSticky|0o777), bind(tmpDir, "/tmp"), bind(homeDir, wire.Home))
}

func mountWorkspace(config wire.Setup) error {
	// An unprivileged overlay needs user attributes, which tmpfs has had since Linux 6.6.
	if !config.CopyBase && unix.Setxattr(workDir, "user.probe", []byte("1"), 0) == nil {
		options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,userxattr", wire.BaseDir, upperDir, workDir)
		if mount("overlay", sdk.Workspace, "overlay", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_STRICTATIME, options) == nil {
			return nil
		}
	}
	if err := copyTree(wire.BaseDir, upperDir); err != nil {
		return fmt.Errorf("copy the workspace: %w", err)
	}
	return bind(upperDir, sdk.Workspace)
}

// copyTree copies folders and regular files with their modes and times.
func copyTree(source, target string) error {
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		entries, readErr := os.ReadDir(source)
		err = errors.Join(readErr, os.MkdirAll(target, 0o755))
		for _, entry := range entries {
			if err == nil {
				err = copyTree(filepath.Join(source, entry.Name()), filepath.Join(target, entry.Name()))
			}
		}
	} else {
		data, readErr := os.ReadFile(source)
		err = errors.Join(readErr, os.WriteFile(target, data, info.Mode()))
	}
	if err != nil {
		return err
	}
	return os.Chtimes(target, info.ModTime(), info.ModTime())
}

// protectFolders also makes mount points of the folders above, so that none can be renamed.
func protectFolders(config wire.Setup) error {
	var pinned []string
	for _, folder := range config.ReadOnly {
		path := filepath.Join(sdk.Workspace, folder)
		if _, err := os.Lstat(path); err != nil {
			if err := os.MkdirAll(path, 0o755); err != nil {
				return err
			}
		}
		for ; len(path) > len(sdk.Workspace); path = filepath.Dir(path) {
			pinned = append(pinned, path)
		}
	}
	slices.Sort(pinned)
	for _, path := range slices.Compact(pinned) {
		if err := bind(path, path); err != nil {
			return err
		}
	}
	for _, folder := range config.ReadOnly {
		readOnly := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
		if err := unix.MountSetattr(unix.AT_FDCWD, filepath.Join(sdk.Workspace, folder), unix.AT_RECURSIVE, &readOnly); err != nil {
			return fmt.Errorf("make %s read-only: %w", folder, err)
		}
	}
	return nil
}

// Files in /dev/shm outlive their writers, so they may take only half of the memory, and a
// command can always run to delete them. A memfd goes when the watchdog kills its holder.
func mountMemory(config wire.Setup) error {
	const options = "size=%d,nr_inodes=%d"
	return errors.Join(
		mountTmpfs(shmDir, fmt.Sprintf(options, config.MemoryBytes/2, memoryInodes)),
		mountTmpfs(memfdDir, fmt.Sprintf(options, config.MemoryBytes+1<<30, memoryInodes)))
}

func mountTmpfs(target, options string) error {
	if err := os.MkdirAll(target, 0o755); err != nil {
		return err
	}
	return mount("tmpfs", target, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_STRICTATIME, options)
}

func bind(source, target string) error { return mount(source, target, "", unix.MS_BIND, "") }

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return fmt.Errorf("mount %s: %w", target, err)
	}
	return nil
}
