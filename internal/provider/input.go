package provider

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxInputBytes bounds a key, an auth.json or extra JSON as the user hands it in.
	MaxInputBytes = 256 << 10
	maxKeyBytes   = 8 << 10
)

// DecodeText reads text as editors and shells save it: in UTF-8, or as its byte order mark says.
func DecodeText(what string, input []byte) ([]byte, error) {
	if len(input) > MaxInputBytes {
		return nil, invalid("%s is larger than %d KiB", what, MaxInputBytes>>10)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), input)
	return text, err
}

func isKey(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

func parseKey(input []byte) ([]byte, error) {
	text, err := DecodeText("the key", input)
	key := bytes.TrimSpace(text)
	switch {
	case err != nil:
		return nil, err
	case len(key) == 0:
		return nil, invalid("the key is empty")
	case len(key) > maxKeyBytes:
		return nil, invalid("the key is larger than %d KiB", maxKeyBytes>>10)
	case !isKey(string(key)):
		return nil, invalid("the key holds a space, a line break or another character that no key has; give the key alone, on one line")
	case bytes.ContainsAny(key, `"'`) || bytes.Contains(key, []byte("_KEY=")) || bytes.Contains(key, []byte("_TOKEN=")):
		return nil, invalid("give the key alone, without quotes or a variable's name")
	}
	return key, nil
}

// ParseExtra returns extra JSON in the form that is stored. Blank text gives none. What it may set
// is checked with the other parameters.
func ParseExtra(input []byte) (json.RawMessage, error) {
	text, err := DecodeText("the extra JSON", input)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return nil, err
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return nil, invalid("the extra JSON is not valid, in line %d: %v", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), syntax)
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, text)
	return compact.Bytes(), err
}
