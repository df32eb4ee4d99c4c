package image

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func archiveOf(t *testing.T, headers ...tar.Header) *bytes.Buffer {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, header := range headers {
		if err := writer.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return &archive
}

func TestUnpackDropsPrivileges(t *testing.T) {
	root := filepath.Join(t.TempDir(), "root")
	err := unpack(archiveOf(t,
		tar.Header{Name: "./bin/", Typeflag: tar.TypeDir, Mode: 0o700},
		tar.Header{Name: "./bin/su", Typeflag: tar.TypeReg, Mode: 0o4750},
		tar.Header{Name: "./disk", Typeflag: tar.TypeBlock, Mode: 0o666},
	), root)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]fs.FileMode{"bin": fs.ModeDir | 0o755, "bin/su": 0o755} {
		if info, err := os.Lstat(filepath.Join(root, name)); err != nil || info.Mode() != want {
			t.Errorf("%s: got %v, %v, want %v", name, info, err, want)
		}
	}
	if _, err := os.Lstat(filepath.Join(root, "disk")); err == nil {
		t.Error("a device was created")
	}
}

func TestUnpackStaysInItsFolder(t *testing.T) {
	outside := t.TempDir()
	err := unpack(archiveOf(t,
		tar.Header{Name: "./link", Typeflag: tar.TypeSymlink, Linkname: outside},
		tar.Header{Name: "./link/file", Typeflag: tar.TypeReg},
	), filepath.Join(t.TempDir(), "root"))
	if written, _ := os.ReadDir(outside); err == nil || len(written) > 0 {
		t.Errorf("got %v and wrote %v", err, written)
	}
}

func TestFailedBuildSaysWhyAndLeavesNoImage(t *testing.T) {
	emptyMirror := httptest.NewServer(http.NotFoundHandler())
	defer emptyMirror.Close()
	t.Setenv(MirrorVariable, emptyMirror.URL)
	t.Setenv("no_proxy", "127.0.0.1")
	dir := t.TempDir()
	var progress strings.Builder
	_, err := Ensure(t.Context(), dir, &progress)
	if said := fmt.Sprint(err); !strings.Contains(said, "Release file") || !strings.Contains(said, MirrorVariable) {
		t.Errorf("got %s", said)
	}
	if !strings.Contains(progress.String(), "apt-get update") {
		t.Errorf("the progress was %q", &progress)
	}
	if _, err := Find(dir); !errors.Is(err, ErrNotBuilt) {
		t.Errorf("afterwards, Find gave %v", err)
	}
}

func TestCancelledBuildEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	silentMirror := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		cancel()
		<-request.Context().Done()
	}))
	defer silentMirror.Close() // Waits until the download has really been killed.
	t.Setenv(MirrorVariable, silentMirror.URL)
	t.Setenv("no_proxy", "127.0.0.1")
	if _, err := Ensure(ctx, t.TempDir(), io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
