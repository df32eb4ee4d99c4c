package session

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

var gap = regexp.MustCompile(`\n\[\.\.\. (\d+) bytes left out \.\.\.\]\n`)

func TestAnExcerptIsBoundedValidAndAccountsForEveryByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "é", "世", "\xff", "\n"}), 0, 200)
		head, tail := strings.Join(text.Draw(t, "head"), ""), strings.Join(text.Draw(t, "tail"), "")
		omitted, limit := rapid.Int64Range(0, 1<<40).Draw(t, "omitted"), rapid.IntRange(gapBytes, 200).Draw(t, "limit")
		got := excerpt([]byte(head), []byte(tail), omitted, limit)
		if len(got) > limit || !utf8.ValidString(got) {
			t.Fatalf("got %d bytes: %q", len(got), got)
		}
		if again := excerpt([]byte(got), nil, 0, limit); again != got {
			t.Fatalf("a replay would change %q into %q", got, again)
		}
		accounted := int64(len(strings.ReplaceAll(gap.ReplaceAllString(got, ""), "\uFFFD", "\xff")))
		if match := gap.FindStringSubmatch(got); match != nil {
			leftOut, _ := strconv.ParseInt(match[1], 10, 64)
			accounted += leftOut
		}
		if total := int64(len(head)+len(tail)) + omitted; accounted != total {
			t.Fatalf("%q accounts for %d of %d bytes", got, accounted, total)
		}
	})
}

func TestFollowingTheOffsetsReadsAWholeFile(t *testing.T) {
	var file bytes.Buffer
	for i := range 20000 {
		fmt.Fprintf(&file, "line %d\r\n", i)
	}
	file.WriteString("no line end")
	readOn := regexp.MustCompile(`\[lines \d+ to \d+ are shown; read on with offset (\d+)\]$`)
	var read strings.Builder
	for offset := 1; offset > 0; {
		text, err := new(shell).page(file.Bytes(), offset, maxLine)
		if err != nil {
			t.Fatal(err)
		}
		read.WriteString(readOn.ReplaceAllString(text, ""))
		offset = 0
		if match := readOn.FindStringSubmatch(text); match != nil {
			offset, _ = strconv.Atoi(match[1])
		}
	}
	if read.String() != file.String() {
		t.Errorf("read %d bytes of %d", read.Len(), file.Len())
	}
}

func TestPageEdges(t *testing.T) {
	if text, err := new(shell).page(nil, 1, maxLine); text != "" || err != nil {
		t.Errorf("an empty file gives %q, %v", text, err)
	}
	if text, err := new(shell).page([]byte("a\nb\n"), 1, 2); text != "a\nb\n" || err != nil {
		t.Errorf("a limit that reaches the end gives %q, %v", text, err)
	}
	huge := bytes.Repeat([]byte("line\n"), maxFileBytes/4)
	if text, err := new(shell).page(huge, maxFileBytes, 1); !strings.Contains(text, "use exec_command") || err != nil {
		t.Errorf("an offset beyond reach gives %q, %v", text, err)
	}
}
