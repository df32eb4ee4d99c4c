package prose

import (
	"embed"
	"fmt"
	"hash/fnv"
	"io/fs"
	"strings"
	"sync"

	"golang.org/x/tools/txtar"
)

// Source holds the code and templates that decide every page, for naming what is derived
// from them.
//
//go:embed corpus.go dice.go library.go outline.go page.go phrase.go routine.go story.go variables.go writer.go
//go:embed templates/*.txtar
var Source embed.FS

// A library holds the parsed templates. Lists are in the order of the files.
type library struct {
	shared   bank
	subjects map[string][]bank
	outlines map[string][]*outline
}

// A bank holds what can be said, by name.
type bank map[string]*entry

// An entry is a set of phrases that serve the same purpose.
type entry struct {
	scope   scope
	salt    uint64
	phrases []phrase
}

// A scope says how long a choice among an entry's phrases holds. Its value is the sign that
// follows the entry's name in a template.
type scope byte

const (
	perStory scope = '=' // the same in all of a story's pages
	perPage  scope = '~' // the same throughout a page
	dealt    scope = ':' // a different phrase at each use, until none is left
	free     scope = '*' // drawn afresh at each use
)

var loadLibrary = sync.OnceValues(func() (*library, error) {
	lib := &library{shared: bank{}, subjects: map[string][]bank{}, outlines: map[string][]*outline{}}
	paths, err := fs.Glob(Source, "templates/*.txtar")
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		data, err := Source.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for _, file := range txtar.Parse(data).Files {
			if err := lib.add(file.Name, string(file.Data)); err != nil {
				return nil, fmt.Errorf("%s: %s: %w", path, file.Name, err)
			}
		}
	}
	return lib, nil
})

func (lib *library) add(name, text string) error {
	group, _, _ := strings.Cut(name, "/")
	switch group {
	case "shared":
		return lib.shared.parse(text)
	case topics, chores:
		subject := bank{}
		lib.subjects[group] = append(lib.subjects[group], subject)
		return subject.parse(text)
	}
	parsed, err := parseOutline(text)
	lib.outlines[group] = append(lib.outlines[group], parsed)
	return err
}

func (b bank) parse(text string) error {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		at := strings.IndexAny(line, "=~:*")
		if at < 1 {
			return fmt.Errorf("%q names no entry", line)
		}
		name := strings.TrimSpace(line[:at])
		parsed, err := parsePhrase(strings.TrimSpace(line[at+1:]))
		if err != nil {
			return err
		}
		if b[name] == nil {
			salt := fnv.New64a()
			salt.Write([]byte(name))
			b[name] = &entry{scope: scope(line[at]), salt: salt.Sum64()}
		}
		b[name].phrases = append(b[name].phrases, parsed)
	}
	return nil
}
