package prose

import (
	"fmt"
	"strconv"
	"strings"
)

// An outline is the plan of a page, or of a routine part of one.
type outline struct {
	title  phrase
	fields []fieldOutline
	blocks []block
}

type fieldOutline struct {
	name  string
	value phrase
}

// A block is the plan of one passage.
type block struct {
	heading phrase
	// speaker is a letter of the cast, or 0.
	speaker byte
	odds    odds
	// turns is set if the page turns to another story from here on.
	turns bool
	lines []line
}

type line struct {
	text phrase
	odds odds
	// most is the greatest number of times that the line is written.
	most int
}

// odds say whether a block or a line is written.
type odds uint8

const (
	always    odds = iota
	sometimes      // "?"
	likewise       // "&": if the one before it was
)

const sometimesPercent = 60

func parseOutline(text string) (*outline, error) {
	o := &outline{}
	header, body, _ := strings.Cut("\n"+text, "\n\n")
	for row := range strings.Lines(strings.TrimSpace(header)) {
		name, value, found := strings.Cut(strings.TrimSpace(row), ": ")
		if !found {
			return nil, fmt.Errorf("%q is not a header line", row)
		}
		parsed, err := parsePhrase(value)
		if err != nil {
			return nil, err
		}
		if name == "title" {
			o.title = parsed
		} else {
			o.fields = append(o.fields, fieldOutline{name, parsed})
		}
	}
	for row := range strings.Lines(strings.TrimSpace(body)) {
		if err := o.addRow(strings.TrimSuffix(row, "\n")); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func (o *outline) addRow(row string) (err error) {
	next := line{most: 1}
	if rest, found := strings.CutPrefix(row, "? "); found {
		next.odds, row = sometimes, rest
	} else if rest, found := strings.CutPrefix(row, "& "); found {
		next.odds, row = likewise, rest
	}
	row, turns := strings.CutPrefix(row, "+ ")
	switch {
	case strings.HasPrefix(row, "# "):
		heading, err := parsePhrase(row[2:])
		o.blocks = append(o.blocks, block{heading: heading, odds: next.odds, turns: turns})
		return err
	case len(row) > 3 && row[0] == '@' && row[2] == ' ':
		if !strings.Contains(castLetters, row[1:2]) {
			return fmt.Errorf("%q has no speaker of the cast", row)
		}
		o.blocks = append(o.blocks, block{speaker: row[1], odds: next.odds, turns: turns})
		next.odds, row = always, row[3:]
	case strings.HasPrefix(row, "*"):
		var most string
		most, row, _ = strings.Cut(row[1:], " ")
		if next.most, err = strconv.Atoi(most); err != nil {
			return err
		}
	}
	if len(o.blocks) == 0 {
		o.blocks = append(o.blocks, block{})
	}
	next.text, err = parsePhrase(row)
	last := &o.blocks[len(o.blocks)-1]
	last.lines = append(last.lines, next)
	return err
}
