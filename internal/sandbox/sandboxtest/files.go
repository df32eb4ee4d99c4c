package sandboxtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-eval/inquest/internal/sandbox"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

func testFiles(t *testing.T, s suite) {
	t.Run("staged", func(t *testing.T) {
		s.sample(t).expect("stat -c '%a %U %Y' README run.sh src", fmt.Sprintf("644 agent %d\n755 agent %[1]d\n755 agent %[1]d", sandbox.StagedTime.Unix()))
	})
	t.Run("read and write", func(t *testing.T) {
		b := s.sample(t)
		b.run("ln -s /workspace/src absolute; ln -s ../README src/relative; ln -s /tmp temporary")
		const content = "\x00\xffcontent"
		for _, path := range []string{"run.sh", "new/deep/file", "/workspace/a", "/tmp/b/c", "odd \n\xff", "absolute/new", "src/relative", "temporary/d", "src/../e"} {
			must(t, b.WriteFile(t.Context(), path, []byte(content)))
			if got, err := b.ReadFile(t.Context(), path, 100); err != nil || string(got) != content {
				t.Errorf("%q holds %q, %v", path, got, err)
			}
		}
		b.expect("stat -c '%a %s %U' run.sh README src/new /tmp/d", "755 9 agent\n644 9 agent\n644 9 agent\n644 9 agent")
		if got, err := b.ReadFile(t.Context(), "run.sh", 3); err != nil || string(got) != content[:3] {
			t.Errorf("a limited read gave %q, %v", got, err)
		}
	})
	t.Run("denials", func(t *testing.T) {
		b := s.sample(t)
		b.run("ln -s /etc out; ln -s /proc/1/fd/1 channel; ln -s ~/new dangling; ln -s loop loop; mkfifo fifo; touch closed; chmod 0 closed")
		for path, why := range map[string]string{
			"/etc/passwd": "outside", "../etc/passwd": "outside", "out/passwd": "outside", "/workspace2/a": "outside", "/dev/zero": "outside",
			"channel": "channel", "dangling": "dangling", "loop": "too many levels", "fifo": "not a regular file", "src": "is a directory", "": "is a directory",
			"closed": "permission denied", "README/below": "not a directory", "a\x00b": "NUL",
			strings.Repeat("n", 300): "too long", strings.Repeat("n/", 1<<18): "too long",
		} {
			_, err := b.ReadFile(t.Context(), path, 100)
			expectDenial(t, err, why)
			expectDenial(t, b.WriteFile(t.Context(), path, []byte("x")), why)
		}
		_, err := b.ReadFile(t.Context(), "missing", 100)
		expectDenial(t, err, "missing: no such file")
		for _, path := range []string{"vendor/dep.txt", "vendor/new", "vendor/deep/new"} {
			expectDenial(t, b.WriteFile(t.Context(), path, nil), "read-only")
			expectDenial(t, b.Apply(t.Context(), []sdk.Change{{Path: path, Kind: sdk.Regular}}), "read-only")
		}
		for path, why := range map[string]string{"/": "outside", "out": "outside", "fifo": "not a directory", "missing": "no such file"} {
			_, err := b.List(t.Context(), path, 1, 10)
			expectDenial(t, err, why)
		}
		for _, path := range []string{"../tmp/a", "/tmp/a", "", "a//b"} {
			expectDenial(t, b.Apply(t.Context(), []sdk.Change{{Path: path, Kind: sdk.Regular}}), "not a plain path")
		}
		b.expect("ls -A ~ /tmp | grep -v : || true", "")
	})
	t.Run("list", func(t *testing.T) {
		b := s.sample(t)
		b.run("ln -s /etc src/link; mkfifo src/pipe")
		shallow := []sdk.Entry{
			{Path: "lib", Kind: sdk.Folder}, {Path: "link", Kind: sdk.Symlink, Size: 4},
			{Path: "main.txt", Kind: sdk.Regular, Size: 5}, {Path: "pipe", Kind: sdk.Special},
		}
		deep := append([]sdk.Entry{shallow[0], {Path: "lib/util.txt", Kind: sdk.Regular, Size: 5}}, shallow[1:]...)
		for _, c := range []struct {
			depth, limit int
			want         []sdk.Entry
		}{{1, 100, shallow}, {9, 100, deep}, {9, 4, shallow}, {9, 2, shallow[:2]}} {
			got, err := b.List(t.Context(), "src", c.depth, c.limit)
			must(t, err)
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("depth %d, limit %d (-want +got):\n%s", c.depth, c.limit, diff)
			}
		}
	})
}
