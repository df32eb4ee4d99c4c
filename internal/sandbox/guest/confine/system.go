package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/inquest-eval/inquest/internal/sandbox/wire"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

const (
	// newRoot is an empty folder of the image.
	newRoot = "/mnt"
	// pointsDir holds the folders to mount on that neither the image nor the base has.
	pointsDir = wire.SetupDir + "/points"
)

// usualFolders are those that a program may expect of any Linux system.
var usualFolders = map[string]fs.FileMode{
	"tmp": fs.ModeSticky | 0o777, "var/tmp": fs.ModeSticky | 0o777, "var/lib": 0o755, "var/log": 0o755,
	"mnt": 0o755, "opt": 0o755, "root": 0o755, "run": 0o755, "srv": 0o755, wire.Home: 0o755,
}

// assembleRoot mounts the workspace as a root folder, with the image's programs read-only in it.
func assembleRoot(config wire.Setup) error {
	if config.Workdir == "" {
		return nil
	}
	if err := bind(sdk.Workspace, newRoot); err != nil {
		return err
	}
	for folder, mode := range usualFolders {
		path := filepath.Join(newRoot, folder)
		if err := errors.Join(os.MkdirAll(path, 0o755), os.Chmod(path, mode)); err != nil {
			return err
		}
	}
	if err := errors.Join(os.MkdirAll(filepath.Join(newRoot, config.Workdir), 0o755), os.MkdirAll(filepath.Join(pointsDir, config.Workdir), 0o755)); err != nil {
		return err
	}
	for _, folder := range wire.SystemFolders {
		if err := showFolder(folder, config.Workdir); err != nil {
			return err
		}
	}
	for _, folder := range []string{"/proc", "/dev"} {
		if err := os.MkdirAll(newRoot+folder, 0o755); err != nil {
			return err
		}
		if err := mount(folder, newRoot+folder, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
			return err
		}
	}
	return nil
}

// showFolder mounts one of the image's folders, beneath whatever the base has there.
func showFolder(folder, workdir string) error {
	target := newRoot + folder
	resolved, err := filepath.EvalSymlinks(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err = errors.Join(err, os.MkdirAll(target, 0o755)); err != nil {
		return err
	}
	if resolved != folder {
		return bind(newRoot+resolved, target) // A link could be replaced, and a mount point cannot.
	}
	var layers []string
	for _, layer := range []string{pointsDir + folder, wire.BaseDir + folder, folder} {
		if _, err := os.Stat(layer); err == nil {
			layers = append(layers, layer)
		}
	}
	if len(layers) == 1 {
		return bind(folder, target)
	}
	if err := mount("overlay", target, "overlay", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV, "lowerdir="+strings.Join(layers, ":")); err != nil {
		return err
	}
	if inImage, _ := os.ReadDir(workdir); len(inImage) > 0 || !strings.HasPrefix(workdir, folder+"/") {
		return nil
	}
	return bind(sdk.Workspace+workdir, newRoot+workdir)
}

// enterWorkspace makes the workspace the current folder, and for a system also the root.
func enterWorkspace(config wire.Setup) error {
	if config.Workdir == "" {
		return unix.Chdir(sdk.Workspace)
	}
	if err := unix.Chroot(newRoot); err != nil {
		return fmt.Errorf("change the root: %w", err)
	}
	return unix.Chdir("/")
}
