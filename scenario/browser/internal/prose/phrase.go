package prose

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A phrase is a line of template text. templates/README.md describes the notation.
type phrase []part

type part struct {
	form form
	// text is literal text, or the name of an entry or a variable.
	text       string
	capitalize bool
	options    []phrase
	// low and high bound a number. A variable's argument is in low.
	low, high int
}

type form uint8

const (
	literal form = iota
	choice
	number
	reference
)

var numberRange = regexp.MustCompile(`^(\d+)-(\d+)$`)

func parsePhrase(text string) (phrase, error) {
	options, rest, err := parseOptions(text, false)
	if err != nil {
		return nil, fmt.Errorf("%w in %q", err, text)
	}
	if rest != "" {
		return nil, fmt.Errorf("stray } in %q", text)
	}
	return options[0], nil
}

// parseOptions reads up to the closing brace, which it leaves in rest. Outside braces a bar is
// ordinary text, as tables need.
func parseOptions(text string, nested bool) (options []phrase, rest string, err error) {
	stops := "{}"
	if nested {
		stops = "{}|"
	}
	var current phrase
	for {
		at := strings.IndexAny(text, stops)
		if at < 0 {
			at = len(text)
		}
		if at > 0 {
			current = append(current, part{text: strings.ReplaceAll(text[:at], `\n`, "\n")})
		}
		text = text[at:]
		switch {
		case text == "" || text[0] == '}':
			return append(options, current), text, nil
		case text[0] == '|':
			options, current, text = append(options, current), nil, text[1:]
		default:
			var braced part
			if braced, text, err = parseBraced(text[1:]); err != nil {
				return nil, "", err
			}
			current = append(current, braced)
		}
	}
}

func parseBraced(text string) (part, string, error) {
	options, rest, err := parseOptions(text, true)
	if err != nil {
		return part{}, "", err
	}
	if len(rest) == 0 || len(rest) == len(text) {
		return part{}, "", fmt.Errorf("an empty or unclosed {")
	}
	inside, rest := text[:len(text)-len(rest)], rest[1:]
	if len(options) > 1 {
		return part{form: choice, options: options}, rest, nil
	}
	if inside[0] >= '0' && inside[0] <= '9' {
		bounds := numberRange.FindStringSubmatch(inside)
		if bounds == nil {
			return part{}, "", fmt.Errorf("{%s} is not a range", inside)
		}
		low, _ := strconv.Atoi(bounds[1]) // The pattern admits only digits.
		high, _ := strconv.Atoi(bounds[2])
		return part{form: number, low: low, high: high}, rest, nil
	}
	p := part{form: reference}
	inside, p.capitalize = strings.CutPrefix(inside, "^")
	name, argument, found := strings.Cut(inside, " ")
	if p.text = name; found {
		p.low, err = strconv.Atoi(argument)
	}
	return p, rest, err
}
