package taskdir

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// decode returns a file's text without a byte order mark, and with Unix line ends.
func decode(data []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // It replaces what it cannot decode.
	return lineEnds.Replace(string(decoded))
}

// checkText names the first line that is not UTF-8.
func checkText(file, text string) error {
	number := 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return fmt.Errorf("%s:%d: this is not UTF-8 text; save the file as UTF-8", file, number)
		}
	}
	return nil
}

// canary matches a line that marks a file for those who filter training data.
var canary = regexp.MustCompile(`(?i)^(<!--.*canary.*-->|#.*canary.*)$`)

func instructionOf(text string) (string, error) {
	for {
		line, rest, _ := strings.Cut(text, "\n")
		if line = strings.TrimSpace(line); text == "" || line != "" && !canary.MatchString(line) {
			break
		}
		text = rest
	}
	if text = strings.TrimRight(text, " \t\n"); text == "" {
		return "", errors.New("it is empty; say what the agent is to do")
	}
	return text, nil
}

// savedByWindows reports whether a file is a script that Linux cannot start as it is: the kernel
// takes a carriage return for part of the interpreter's name, and a byte order mark hides the #!.
func savedByWindows(name string, data []byte) bool {
	text, marked := bytes.CutPrefix(data, []byte("\xef\xbb\xbf"))
	marked = marked || bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
	first, _, _ := bytes.Cut(text, []byte("\n"))
	isScript := strings.HasSuffix(name, ".sh") || bytes.HasPrefix(text, []byte("#!"))
	return isScript && (marked || bytes.HasSuffix(first, []byte("\r")))
}
