package dockerfile

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
)

// An instruction is one logical line.
type instruction struct {
	line int
	// verb is in upper case.
	verb, rest string
	heredocs   []heredoc
}

type heredoc struct {
	name, body string
	// literal is set for a quoted name, whose body expands no variable.
	literal bool
}

var heredocStart = regexp.MustCompile(`(?:^|\s)\d*<<(-?)(["']?)([A-Za-z_][\w.-]*)["']?`)

func parse(text string) (instructions []instruction) {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		var joined strings.Builder
		first := 0
		for ; i < len(lines); i++ {
			if trimmed := strings.TrimSpace(lines[i]); trimmed == "" || trimmed[0] == '#' {
				continue
			}
			if first == 0 {
				first = i + 1
			}
			part, continues := strings.CutSuffix(strings.TrimRight(lines[i], " \t"), `\`)
			if joined.WriteString(part); !continues {
				break
			}
		}
		whole := strings.TrimSpace(joined.String())
		if whole == "" {
			continue
		}
		verb := strings.Fields(whole)[0]
		in := instruction{line: first, verb: strings.ToUpper(verb), rest: strings.TrimSpace(whole[len(verb):])}
		if in.verb == "RUN" || in.verb == "COPY" || in.verb == "ADD" {
			for _, start := range heredocStart.FindAllStringSubmatch(in.rest, -1) {
				var doc heredoc
				doc, i = readHeredoc(lines, i+1, start)
				in.heredocs = append(in.heredocs, doc)
			}
		}
		instructions = append(instructions, in)
	}
	return instructions
}

// readHeredoc also returns the index of the line that ends it.
func readHeredoc(lines []string, at int, start []string) (heredoc, int) {
	var body strings.Builder
	for ; at < len(lines); at++ {
		line := lines[at]
		if start[1] == "-" {
			line = strings.TrimLeft(line, "\t")
		}
		if line == start[3] {
			break
		}
		body.WriteString(line + "\n")
	}
	return heredoc{name: start[3], body: body.String(), literal: start[2] != ""}, at
}

// maxWordBytes ends a variable that doubles itself from line to line.
const maxWordBytes = 64 << 10

var (
	variable = regexp.MustCompile(`^\$(?:(\w+)|\{(\w+)(?::?([-+])([^{}$]*))?\})`)

	errTooLong   = errors.New("a value is longer than 64 KiB")
	errExpansion = errors.New("it expands a variable in a way that only Docker can")
)

// words splits at white space, removes quotes and expands variables, as Docker does.
func words(text string, lookup func(string) string) ([]string, error) {
	var all []string
	var word strings.Builder
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && (c == ' ' || c == '\t'):
			if inWord {
				all = append(all, word.String())
			}
			word.Reset()
			inWord = false
			continue
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == '\\' && i+1 < len(text) && (quote == 0 || quote == '"' && strings.IndexByte(`"$\`, text[i+1]) >= 0):
			i++
			word.WriteByte(text[i])
		case c == '$' && quote != '\'':
			value, length, err := expandOne(text[i:], lookup)
			if word.WriteString(value); err != nil {
				return nil, err
			}
			i += length - 1
		default:
			word.WriteByte(c)
		}
		if inWord = true; word.Len() > maxWordBytes {
			return nil, errTooLong
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	if inWord {
		all = append(all, word.String())
	}
	return all, nil
}

// expandOne returns the value of the variable that a text starts with, and how long its name is.
func expandOne(text string, lookup func(string) string) (value string, length int, err error) {
	parts := variable.FindStringSubmatch(text)
	if parts == nil && strings.HasPrefix(text, "${") {
		return "", 0, errExpansion
	}
	if parts == nil {
		return "$", 1, nil
	}
	value = lookup(parts[1] + parts[2])
	if parts[3] == "-" && value == "" || parts[3] == "+" && value != "" {
		value = parts[4]
	}
	return value, len(parts[0]), nil
}

// arguments returns a COPY's flags, and its paths from either of its two forms.
func arguments(text string, lookup func(string) string) (flags map[string]string, paths []string, err error) {
	flags = map[string]string{}
	for strings.HasPrefix(text, "--") {
		flag := strings.Fields(text)[0]
		name, value, _ := strings.Cut(flag[2:], "=")
		flags[name], text = value, strings.TrimSpace(text[len(flag):])
	}
	var listed []string
	if json.Unmarshal([]byte(text), &listed) == nil {
		text = `"` + strings.Join(listed, `" "`) + `"`
	}
	paths, err = words(text, lookup)
	return flags, paths, err
}
