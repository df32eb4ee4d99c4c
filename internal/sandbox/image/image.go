// Package image builds the root file system that every sandbox runs on.
package image

import (
	"context"
	"crypto/sha256"
	_ "embed" // The recipe is kept in files of its own.
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/inquest-eval/inquest/internal/cache"
)

const (
	// RootVariable names the environment variable that holds the folder for [At].
	RootVariable = "INQUEST_SANDBOX_ROOT"

	suite = "bookworm"
	// Manifest lists every installed package with its version.
	Manifest = "usr/share/inquest/packages"
)

var (
	//go:embed packages.txt
	packages string
	//go:embed before.sh
	beforeScript string
	//go:embed after.sh
	afterScript string
	//go:embed Dockerfile
	dockerfile string
	//go:embed bootstrap.sh
	bootstrapScript string
)

// ErrNotBuilt reports that a folder holds no image of the current recipe.
var ErrNotBuilt = errors.New("the sandbox image is not built yet")

// An Image is an unpacked root file system.
type Image struct {
	Root string
	// Digest covers the name and version of every installed package.
	Digest string
}

// Find returns the image that [Ensure] built in a folder, and holds it against pruning for as
// long as this process lives.
func Find(dir string) (Image, error) {
	root := rootIn(dir)
	var installed []byte
	err := cache.HoldForGood(root)
	if err == nil {
		installed, err = os.ReadFile(filepath.Join(root, Manifest))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Image{}, ErrNotBuilt
	}
	if err != nil {
		return Image{}, fmt.Errorf("read the sandbox image: %w", err)
	}
	return Image{Root: root, Digest: Digest(installed)}, nil
}

// At returns an image that was built ahead of time, and is no part of a cache.
func At(root string) (Image, error) {
	installed, err := os.ReadFile(filepath.Join(root, Manifest))
	if err == nil {
		root, err = filepath.Abs(root)
	}
	if err != nil {
		return Image{}, fmt.Errorf("$%s holds no sandbox image: %w", RootVariable, err)
	}
	return Image{Root: root, Digest: Digest(installed)}, nil
}

// Digest returns that of an image with this [Manifest].
func Digest(manifest []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(manifest)) }

// Ensure returns the image in a folder, and builds it first if it is missing. Of several
// processes, one builds and the others wait.
func Ensure(ctx context.Context, dir string, progress io.Writer) (Image, error) {
	if found, err := Find(dir); !errors.Is(err, ErrNotBuilt) {
		return found, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Image{}, fmt.Errorf("create the image cache: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	defer lock.Close()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		fmt.Fprintln(progress, "Waiting for another process to build the sandbox image.")
		_, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	if err != nil {
		return Image{}, fmt.Errorf("lock the image cache: %w", err)
	}
	if found, err := Find(dir); !errors.Is(err, ErrNotBuilt) {
		return found, err
	}

	// An interrupted build leaves the first, and a half-emptied cache the second.
	partial := filepath.Join(dir, "partial")
	if err := errors.Join(os.RemoveAll(partial), os.RemoveAll(rootIn(dir))); err != nil {
		return Image{}, fmt.Errorf("remove an incomplete image: %w", err)
	}
	defer os.RemoveAll(partial)
	if err := build(ctx, partial, progress); err != nil {
		return Image{}, fmt.Errorf("build the sandbox image: %w", err)
	}
	// A power cut must not leave an image that looks whole and is not.
	syscall.Sync()
	if err := os.Rename(partial, rootIn(dir)); err != nil {
		return Image{}, fmt.Errorf("install the sandbox image: %w", err)
	}
	return Find(dir)
}

func rootIn(dir string) string { return filepath.Join(dir, Recipe()) }

// Recipe names an image after all that goes into it, so that a changed recipe builds a new one.
func Recipe() string {
	recipe := sha256.Sum256(fmt.Appendf(nil, "%q", []string{suite, runtime.GOARCH, packages, beforeScript, afterScript}))
	return fmt.Sprintf("%x", recipe[:8])
}

// BuildContext returns the files from which Docker builds the same root.
func BuildContext() map[string]string {
	return map[string]string{
		"Dockerfile": dockerfile, "bootstrap.sh": bootstrapScript, "packages.txt": packages, "before.sh": beforeScript, "after.sh": afterScript,
	}
}
