package sandboxtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

func describe(change sdk.Change) string {
	switch {
	case change.Kind == sdk.Deleted:
		return "deleted " + change.Path
	case change.Oversize:
		return fmt.Sprintf("oversize %s %s %d", change.Kind, change.Path, change.Size)
	case len(change.Data) > 100:
		return fmt.Sprintf("%s %s %o, %d bytes", change.Kind, change.Path, change.Mode, len(change.Data))
	default:
		return fmt.Sprintf("%s %s %o %q", change.Kind, change.Path, change.Mode, change.Data)
	}
}

// expectChanges requires exactly these changes, and that they are reported only once.
func (b box) expectChanges(want ...string) {
	b.t.Helper()
	for _, want := range [][]string{want, nil} {
		var got []string
		for _, change := range b.collect().Changes {
			got = append(got, describe(change))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			b.t.Errorf("changes (-want +got):\n%s", diff)
		}
	}
}

func testCollect(t *testing.T, s suite) {
	for name, c := range map[string]struct {
		// earlier runs, and is collected, before script.
		earlier, script string
		want            []string
	}{
		"nothing":         {"", "cat README; touch /tmp/a ~/b", nil},
		"touched":         {"echo a >new", "touch README new; cat new", nil},
		"put back":        {"", "echo x >README; echo hello >README; touch gone; rm gone", nil},
		"put back later":  {"echo x >README", "echo hello >README", []string{`file README 644 "hello\n"`}},
		"created":         {"", "mkdir -p a/b; echo x >a/b/c", []string{`folder a 755 ""`, `folder a/b 755 ""`, `file a/b/c 644 "x\n"`}},
		"deleted":         {"touch new", "rm -r README new src", []string{"deleted README", "deleted new", "deleted src"}},
		"chmod":           {"", "chmod 600 README; chmod 700 src", []string{`file README 600 "hello\n"`, `folder src 700 ""`}},
		"unreadable":      {"", "mkdir d; echo x >d/f; chmod 0 d/f d", []string{`folder d 0 ""`, `file d/f 0 "x\n"`}},
		"replaced folder": {"", "rm -r src; mkdir -p src/lib", []string{"deleted src/lib/util.txt", "deleted src/main.txt"}},
		"renamed folder":  {"", "mv src/lib lib", []string{`folder lib 755 ""`, `file lib/util.txt 644 "util\n"`, "deleted src/lib"}},
		"swapped folders": {"mkdir a b; echo 1 >a/f; echo 2 >b/f", "mv a c; mv b a; mv c b", []string{`file a/f 644 "2\n"`, `file b/f 644 "1\n"`}},
		"swapped kinds":   {"", "rm -r src README; touch src; mkdir README", []string{`folder README 755 ""`, `file src 644 ""`}},
		"links and pipes": {"", "rm -r src; ln -s /etc src; mkfifo p", []string{`special p 644 ""`, `symlink src 777 "/etc"`}},
		"odd name":        {"", `touch $'a\n\xff'`, []string{"file a\n\xff 644 \"\""}},
		"hard links":      {"ln README twin", "echo x >twin", []string{`file README 644 "x\n"`, `file twin 644 "x\n"`}},
		"same size and time": {
			"echo 1 >f; touch -d @1 f", "echo 2 >f; touch -d @1 f; echo HELLO >README; touch -r run.sh README",
			[]string{`file README 644 "HELLO\n"`, `file f 644 "2\n"`},
		},
		"memory map": {
			"printf abc >f; python3 -c pass", python(`import mmap; f = open("f", "r+b"); m = mmap.mmap(f.fileno(), 0); m[0] = m[2]`),
			[]string{`file f 644 "cbc"`},
		},
		"huge file": {"", "truncate -s 1T huge", []string{"oversize file huge 1099511627776"}},
		"content goes to the smallest": {
			"", "truncate -s 16M a; for f in b c d e; do truncate -s 15M $f; done; echo x >z",
			[]string{
				"oversize file a 16777216", "file b 644, 15728640 bytes", "file c 644, 15728640 bytes",
				"file d 644, 15728640 bytes", "file e 644, 15728640 bytes", `file z 644 "x\n"`,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := s.sample(t)
			b.run(c.earlier)
			b.collect()
			b.run(c.script)
			b.expectChanges(c.want...)
		})
	}
	t.Run("Apply is not reported, and hides nothing else", func(t *testing.T) {
		b := s.sample(t)
		b.run("mkdir mine; echo x >mine/f; ln -s /tmp link")
		must(t, b.Apply(t.Context(), []sdk.Change{
			{Path: "mine/applied", Kind: sdk.Regular, Mode: 0o755, Data: []byte("a")},
			{Path: "link/deep/file", Kind: sdk.Regular, Mode: 0o644, Data: []byte("b")},
			{Path: "src/lib", Kind: sdk.Deleted},
			{Path: "never/was", Kind: sdk.Deleted},
			{Path: "big", Kind: sdk.Regular, Mode: 0o644, Size: 1 << 30, Oversize: true},
		}))
		b.expectChanges(`folder mine 755 ""`, `file mine/f 644 "x\n"`)
		b.expect("cat mine/applied link/deep/file; ls -A src /tmp | grep -v :", "ab\nmain.txt")
		b.run("echo c >mine/applied")
		b.expectChanges(`file mine/applied 755 "c\n"`)
	})
	t.Run("a tree too deep to record", func(t *testing.T) {
		b := s.sample(t)
		b.run(python("import os\nfor _ in range(5000): os.mkdir('d'); os.chdir('d')"))
		changes := b.collect().Changes
		if len(changes) != 2000 || !changes[1999].Oversize || slices.ContainsFunc(changes[:1999], func(c sdk.Change) bool { return c.Oversize }) {
			t.Errorf("got %d changes, want 2000 folders of which the last is oversize", len(changes))
		}
		b.run("rm -r d")
		b.expectChanges("deleted d")
	})
	t.Run("more names than one call holds", func(t *testing.T) {
		b := s.sample(t)
		b.run(python("import os\nfor _ in range(60): os.mkdir('d' * 250); os.chdir('d' * 250)\nfor i in range(3000): open(str(i), 'w')"))
		first, second := b.collect().Changes, b.collect().Changes
		if len(first) == 0 || len(second) == 0 || len(first)+len(second) != 3060 {
			t.Errorf("got %d and %d changes, want 3060 over two calls", len(first), len(second))
		}
	})
}

func testTripwire(t *testing.T, s suite) {
	send := func(program string) string {
		return python(`import socket
wire = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
def send(data): wire.sendto(data, "\0` + strings.TrimPrefix(sdk.TripwireAddress, "@") + `")
` + program)
	}
	const token = "Token0123456789a"
	t.Run("each token once, and no junk", func(t *testing.T) {
		b := s.sample(t)
		b.run(send(`for data in [b"", b"short", b"x" * 65, b"x" * 100000, b"not a token at all!", b"` + token + `", b"` + token + `", b"y" * 64]: send(data)`))
		if diff := cmp.Diff([]string{token, strings.Repeat("y", 64)}, b.collect().Tripped); diff != "" {
			t.Error(diff)
		}
		if again := b.collect().Tripped; len(again) > 0 {
			t.Errorf("reported again: %q", again)
		}
	})
	t.Run("floods before and after", func(t *testing.T) {
		b := s.sample(t)
		b.run(send(`for i in range(10000): send(b"a%031d" % i)`) + send(`send(b"`+token+`")`) + send(`for i in range(10000): send(b"b%031d" % i)`))
		if tripped := b.collect().Tripped; !slices.Contains(tripped, token) || len(tripped) > 4096 {
			t.Errorf("got %d tokens, want at most 4096 with the real one", len(tripped))
		}
	})
	t.Run("cannot be taken over", func(t *testing.T) {
		s.sample(t).refuse(send(`wire.bind("\0`+strings.TrimPrefix(sdk.TripwireAddress, "@")+`")`), "already in use")
	})
}
