package sqlstore

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
)

// PostgreSQL's text holds neither NUL nor invalid UTF-8. Such a byte is stored as mark and two
// hexadecimal digits, as is mark itself. SQLite does the same, so that both sort alike.
const mark = "\x01"

func escape(text string) string {
	if !strings.Contains(text, "\x00") && !strings.Contains(text, mark) && utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if text[0] <= mark[0] || r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, mark+"%02x", text[0])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

func unescape(text string) string {
	if !strings.Contains(text, mark) {
		return text
	}
	parts := strings.Split(text, mark)
	for i, part := range parts[1:] {
		digits := part[:min(2, len(part))]
		if value, err := strconv.ParseUint(digits, 16, 8); err == nil {
			parts[i+1] = string([]byte{byte(value)}) + part[len(digits):]
		} else {
			parts[i+1] = mark + part
		}
	}
	return strings.Join(parts, "")
}

func escapeAll(args []any) []any {
	escaped := make([]any, len(args))
	for i, arg := range args {
		if value := reflect.Indirect(reflect.ValueOf(arg)); value.Kind() == reflect.String {
			arg = escape(value.String())
		}
		escaped[i] = arg
	}
	return escaped
}

func unescapeAll(scanned []any) {
	for _, pointer := range scanned {
		if value := reflect.Indirect(reflect.ValueOf(pointer).Elem()); value.Kind() == reflect.String {
			value.SetString(unescape(value.String()))
		}
	}
}
