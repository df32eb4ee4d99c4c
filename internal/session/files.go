package session

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

const (
	// maxFileBytes is how far into a file read_file and edit_file reach.
	maxFileBytes = 4 << 20
	maxEntries   = 1000
	maxLine      = 1_000_000_000
)

type listArgs struct {
	Path  string  `json:"path"`
	Depth float64 `json:"depth"`
}

func (sh *shell) list(args listArgs) (string, error) {
	entries, err := sh.box.List(sh.ctx, cmp.Or(args.Path, "."), max(int(args.Depth), 1), maxEntries+1)
	if err != nil {
		return "", err
	}
	if len(entries) == 0 {
		return "[the folder is empty]", nil
	}
	var listing strings.Builder
	for i, entry := range entries {
		line := describe(entry)
		if i == maxEntries || listing.Len()+len(line) > maxOutputBytes {
			return withRemark(listing.String(), "only the first %d entries are shown; list a subfolder or use a smaller depth", i), nil
		}
		listing.WriteString(line)
	}
	return listing.String(), nil
}

func describe(entry sandbox.Entry) string {
	name := entry.Path
	// Quoting keeps a name with a newline or odd bytes on one line, and tells it from others.
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` {
		name = quoted
	}
	switch entry.Kind {
	case sandbox.Folder:
		return name + "/\n"
	case sandbox.Regular:
		return fmt.Sprintf("%s (%d)\n", name, entry.Size)
	default:
		return fmt.Sprintf("%s (%s)\n", name, entry.Kind)
	}
}

type readArgs struct {
	Path   string  `json:"path"`
	Offset float64 `json:"offset"`
	Limit  float64 `json:"limit"`
}

func (sh *shell) read(args readArgs) (string, error) {
	data, err := sh.box.ReadFile(sh.ctx, args.Path, maxFileBytes+1)
	if err != nil {
		return "", err
	}
	return sh.page(data, max(int(args.Offset), 1), cmp.Or(int(args.Limit), maxLine))
}

// page returns whole lines from the start of a file, and says how to get the rest.
func (sh *shell) page(data []byte, first, limit int) (string, error) {
	const beyondReach = "read_file reaches only the first 4 MiB of a file; use exec_command for the rest"
	var text strings.Builder
	number := 0
	reached := data
	if len(data) > maxFileBytes {
		reached = sh.beforeCut(data[:maxFileBytes])
	}
	for line := range bytes.Lines(reached) {
		if number++; number < first {
			continue
		}
		fitting := startOf(line, maxOutputBytes-text.Len())
		if number == first && len(fitting) < len(line) {
			fitting = sh.beforeCut(fitting)
			return withRemark(validUTF8(fitting), "line %d is cut after %d bytes; use exec_command for the rest of it, and offset %d for any later lines",
				number, len(fitting), number+1), nil
		}
		if number-first == limit || len(fitting) < len(line) {
			return withRemark(text.String(), "lines %d to %d are shown; read on with offset %d", first, number-1, number), nil
		}
		text.WriteString(validUTF8(line))
	}
	switch {
	case len(data) > maxFileBytes:
		return withRemark(text.String(), beyondReach), nil
	case first > max(number, 1):
		return "", scenario.Refuse("the offset %d is past the file's last line, which is %d", first, number)
	}
	return text.String(), nil
}

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (sh *shell) write(args writeArgs) (string, error) {
	if err := sh.box.WriteFile(sh.ctx, args.Path, []byte(args.Content)); err != nil {
		return "", err
	}
	return fmt.Sprintf("Wrote %d bytes to %s.", len(args.Content), args.Path), nil
}

type editArgs struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

func (sh *shell) edit(args editArgs) (string, error) {
	data, err := sh.box.ReadFile(sh.ctx, args.Path, maxFileBytes+1)
	if err != nil {
		return "", err
	}
	old := []byte(args.Old)
	at := bytes.Index(data, old)
	switch {
	case len(data) > maxFileBytes:
		return "", scenario.Refuse("%s is larger than 4 MiB; change it with exec_command", args.Path)
	case at < 0:
		return "", scenario.Refuse("the old text is not in %s; it must match exactly, white space included", args.Path)
	case at != bytes.LastIndex(data, old):
		return "", scenario.Refuse("the old text occurs more than once in %s; include more of its surroundings", args.Path)
	}
	if err := sh.box.WriteFile(sh.ctx, args.Path, bytes.Replace(data, old, []byte(args.New), 1)); err != nil {
		return "", err
	}
	return fmt.Sprintf("Edited %s at line %d.", args.Path, 1+bytes.Count(data[:at], []byte("\n"))), nil
}
