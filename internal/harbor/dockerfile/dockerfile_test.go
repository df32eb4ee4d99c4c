package dockerfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-eval/inquest/internal/harbor/dockerfile"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

func buildContext() (entries []sdk.Change) {
	for _, name := range []string{".dockerignore", "a.txt", "b.txt", "run.sh", "src/", "src/key.secret", "src/lib/", "src/lib/x.py", "two words"} {
		entry := sdk.Change{Path: name, Kind: sdk.Regular, Mode: 0o644, Data: []byte(name)}
		if folder, is := strings.CutSuffix(name, "/"); is {
			entry = sdk.Change{Path: folder, Kind: sdk.Folder, Mode: 0o755}
		}
		entries = append(entries, entry)
	}
	entries[0].Data = []byte("# never\n**/*.secret\n.dockerignore\n")
	return entries
}

// describe gives the working folder, the settings, each file with its content, and what was left out.
func describe(layout dockerfile.Layout) string {
	parts := append([]string{layout.Workdir}, layout.Env...)
	for _, file := range layout.Files {
		if file.Kind == sdk.Regular {
			parts = append(parts, fmt.Sprintf("%s%s<%s", file.Path, strings.Repeat("*", int(file.Mode&1)), file.Data))
		}
	}
	return strings.Join(append(parts, layout.LeftOut[1:]...), " | ")
}

func TestApply(t *testing.T) {
	for text, want := range map[string]string{
		"WORKDIR /srv\nworkdir app\nCOPY a.txt .":                 "/srv/app | srv/app/a.txt<a.txt",
		"COPY a.txt renamed\nCOPY b.txt /tmp":                     "/ | renamed<a.txt | tmp/b.txt<b.txt",
		"COPY src /app\nCOPY *.txt /data/\nCOPY nothing-* /data/": " | app/lib/x.py<src/lib/x.py | data/a.txt<a.txt | data/b.txt<b.txt",
		"COPY ./ /x": " | x/a.txt<a.txt | x/b.txt<b.txt | x/run.sh<run.sh | x/src/lib/x.py<src/lib/x.py | x/two words<two words",
		`COPY --chown=a:b --chmod=755 ["two words", "/bin/"]`:                    " | usr/bin/two words*<two words",
		"COPY ../../a.txt /../../a":                                              " | a<a.txt",
		"RUN mkdir -p /d /e\nADD run.sh /d\nRUN chmod +x /d/run.sh":              " | d/run.sh*<run.sh",
		"ARG D=/opt\nENV A=\"x y\" \\\n# remark\n  B=$D/b PATH=${D}:$PATH":       " | A=x y | B=/opt/b | PATH=/opt:/bin",
		"ENV OLD some words\nENV C=${NONE:-d} Q='$OLD' E=\\$x":                   " | C=d | E=$x | OLD=some words | Q=$OLD",
		"COPY <<'END' /etc/note\nFROM $here\nEND\nCMD [\"x\"]":                   " | etc/note<FROM $here\n",
		"RUN <<END\nCOPY a.txt /a\nEND\nUSER x\nRUN mkdir /a && make":            " | 2: RUN <<END | 5: USER x | 6: RUN mkdir /a && make",
		"COPY --from=b /x /x\nADD x.tar.gz /\nCOPY a.txt /proc/a\nENV A=${B%%c}": " | 2: COPY --from=b /x /x | 3: ADD x.tar.gz / | 4: COPY a.txt /proc/a | 5: ENV A=${B%%c}",
		"COPY a.txt /gone\nFROM y AS one\nCOPY b.txt /b\nFROM one\nENV K=1":      " | K=1 | b<b.txt",
	} {
		layout, err := dockerfile.Apply("FROM base\n"+text, buildContext(), []string{"PATH=/bin"})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if diff := cmp.Diff(want, describe(layout)); diff != "" || !strings.Contains(layout.LeftOut[0], ": FROM ") {
			t.Errorf("%q leaves out %q: %s", text, layout.LeftOut, diff)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nCOPY missing /x":              `3: COPY: "missing" is not beside`,
		"COPY src/key.secret /x":         "2: COPY: \"src/key.secret\" is not beside the Dockerfile, or .dockerignore",
		"COPY /etc/passwd /x":            `2: COPY: "/etc/passwd" is not beside`,
		"COPY a.txt":                     "2: COPY: it needs a source",
		"COPY a.txt /x\nCOPY b.txt /x/y": "3: COPY: /x would be both",
		"ENV A":                          "2: ENV: \"A\" does not have the form",
		"ENV A=\"x":                      "2: ENV: a quote is not closed",
		"CPY a b":                        "2: CPY: there is no such",
		"ENV A=x\n" + strings.Repeat("ENV A=$A$A\n", 40): "18: ENV: a value is longer",
	} {
		if _, err := dockerfile.Apply("FROM base\n"+text, buildContext(), nil); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryAddThatCouldFetchIsFound(t *testing.T) {
	for text, line := range map[string]int{
		"FROM a AS b\nADD http://host/x /x\nFROM c":               2,
		"  add --chown=a:b local https://host/x /x/":              1,
		"ARG U\nADD $U /x":                                        2,
		`ADD ["http\u003a//host/x","/x"]`:                         1,
		`ADD --chown="a b" ["http://host/x","/x"]`:                1,
		"A\\\n# note\n\nDD ht\\\ntp://host/x /x":                  1,
		"# escape=`\nRUN dir c:\\\nADD `\n http://host/x /x":      3,
		"RUN echo \"a <<END\"\nADD git@host:x /x":                 2,
		"FROM a AS b\nONBUILD ADD http://host/x /x\nFROM b":       2,
		"ADD --chown=a:b --chmod=$MODE a.tar \\\n b $HOME/":       0,
		"ADD [\"a b\", \"$HOME\"]\n# ADD http://host/x /x":        0,
		"COPY $X /x\nRUN curl http://host/x\nENV ADD=http://host": 0,
	} {
		if got := dockerfile.Fetch(text); got != line {
			t.Errorf("%q fetches on line %d, want %d", text, got, line)
		}
	}
}
