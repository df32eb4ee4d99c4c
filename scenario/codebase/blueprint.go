package codebase

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A blueprint says what a repository can hold about each record of one kind.
type blueprint struct {
	kind     string
	records  []*record
	lets     map[string]template
	features []*feature
	// stateLists has the name of every feature and change, with the list that it repeats over.
	stateLists map[string]string
}

// A feature is a few files that arrive in one commit.
type feature struct {
	name    string
	percent int
	needs   []string
	tests   []test
	each    query
	// A core feature is in every initial import, so that anything may import it. A legacy one is
	// there too, and is deleted later. An early one is in every large repository. A varied one
	// draws the vocabulary's samples afresh.
	core, legacy, early, varied bool
	message                     message
	files                       []fileTemplate
	changes                     []*change
}

type fileTemplate struct{ path, body template }

// A change alters the files that read it. With values it is a setting that moves among them;
// without, it is a switch that goes on.
type change struct {
	name    string
	each    query
	values  []string
	message message
}

// declaration matches the lines that end a file's body.
var declaration = regexp.MustCompile(`^%(for|one|let|feature|message|change|tune|file) `)

func loadBlueprints(language string) []*blueprint {
	var l blueprintLoader
	readFolder(language, func(text string) {
		var header string
		start, end := 0, 0
		for line := range strings.Lines(text) {
			if line[0] == '%' && declaration.MatchString(line) {
				l.declare(header, text[start:end])
				header, start = strings.TrimSpace(line), end+len(line)
			}
			end += len(line)
		}
		l.declare(header, text[start:])
	})
	return l.blueprints
}

type blueprintLoader struct {
	blueprints []*blueprint
	blueprint  *blueprint
	feature    *feature
}

func (l *blueprintLoader) declare(header, body string) {
	directive, argument, _ := strings.Cut(header, " ")
	switch directive {
	case "%for":
		l.open(argument, vocabulary()[argument])
	case "%one":
		l.open(argument, []*record{parseRecord(argument, []string{"name"})})
	case "%let":
		name, definition, _ := strings.Cut(argument, " = ")
		l.blueprint.lets[name] = parseLine(definition)
	case "%feature":
		l.feature = l.parseFeature(argument)
		l.blueprint.features = append(l.blueprint.features, l.feature)
		l.declareState(l.feature.name, l.feature.each.list)
	case "%message":
		l.feature.message = parseMessage(argument)
	case "%change", "%tune":
		head, text, _ := strings.Cut(argument, "; ")
		name, detail, _ := strings.Cut(head, " ")
		c := &change{name: name, message: parseMessage(text)}
		if directive == "%tune" {
			c.values = strings.Fields(detail)
		} else if rows, ok := strings.CutPrefix(detail, "each "); ok {
			c.each = parseQuery(rows)
		}
		l.feature.changes = append(l.feature.changes, c)
		l.declareState(name, c.each.list)
	case "%file":
		l.feature.files = append(l.feature.files, fileTemplate{parseLine(argument), parseBlock(body)})
	}
}

func (l *blueprintLoader) open(kind string, records []*record) {
	if len(records) == 0 {
		panic(fmt.Sprintf("the vocabulary has no kind %q", kind))
	}
	i := slices.IndexFunc(l.blueprints, func(b *blueprint) bool { return b.kind == kind })
	if i < 0 {
		i = len(l.blueprints)
		l.blueprints = append(l.blueprints,
			&blueprint{kind: kind, records: records, lets: map[string]template{}, stateLists: map[string]string{}})
	}
	l.blueprint = l.blueprints[i]
}

func (l *blueprintLoader) declareState(name, list string) {
	if _, taken := l.blueprint.stateLists[name]; taken {
		panic(fmt.Sprintf("%s declares %q twice", l.blueprint.kind, name))
	}
	l.blueprint.stateLists[name] = list
}

func (l *blueprintLoader) parseFeature(text string) *feature {
	options := strings.Split(text, "; ")
	f := &feature{name: options[0], percent: 100}
	for _, option := range options[1:] {
		switch word, argument, _ := strings.Cut(option, " "); word {
		case "needs":
			f.needs = strings.Fields(argument)
			for _, need := range f.needs {
				if _, ok := l.blueprint.stateLists[need]; !ok {
					panic(fmt.Sprintf("%s needs %q, which must be declared before it", f.name, need))
				}
			}
		case "if":
			f.tests = parseTests(argument)
		case "each":
			f.each = parseQuery(argument)
		case "core":
			f.core = true
		case "early":
			f.early = true
		case "legacy":
			f.legacy = true
		case "varied":
			f.varied = true
		default:
			f.percent = atoi(strings.TrimSuffix(option, "%"))
		}
	}
	return f
}
