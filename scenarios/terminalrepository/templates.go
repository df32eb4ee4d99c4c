package terminalrepository

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"text/template"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/inquest-eval/inquest/scenario/draw"
)

// Each archive under templates/ holds named texts. A text is known as "archive/name".
//
//go:embed templates/*.txtar
var archives embed.FS

type library struct {
	templates *template.Template
	// names lists each archive's texts in order.
	names map[string][]string
	// phrases holds the alternatives of each text in phrases.txtar, one to a line.
	phrases map[string][]string
}

var loadLibrary = sync.OnceValue(func() *library {
	lib := &library{names: map[string][]string{}, phrases: map[string][]string{}}
	lib.templates = template.New("").Option("missingkey=error").Funcs(template.FuncMap{
		"hex":  func(n uint64) string { return fmt.Sprintf("%#x", n) },
		"day":  func(t time.Time) string { return t.Format(time.DateOnly) },
		"link": func(key string) string { return "{{link:" + key + "}}" },
	})
	paths, _ := fs.Glob(archives, "templates/*.txtar") // The pattern is well formed.
	for _, path := range paths {
		data, _ := archives.ReadFile(path) // Glob just listed it.
		archive := strings.TrimSuffix(strings.TrimPrefix(path, "templates/"), ".txtar")
		for _, file := range txtar.Parse(data).Files {
			if archive == "phrases" {
				lib.phrases[file.Name] = strings.Split(strings.TrimSpace(string(file.Data)), "\n")
				continue
			}
			lib.names[archive] = append(lib.names[archive], file.Name)
			template.Must(lib.templates.New(archive + "/" + file.Name).Parse(string(file.Data)))
		}
	}
	return lib
})

// render fills in a text. It panics on a broken template, which is a bug and never bad input.
func render(name string, data any) string {
	var text strings.Builder
	if err := loadLibrary().templates.ExecuteTemplate(&text, name, data); err != nil {
		panic(err)
	}
	return text.String()
}

func textsOf(archive string) []string { return loadLibrary().names[archive] }

// phrase picks one way to say something, and fills in its {blanks} from name and value pairs.
func phrase(stream *draw.Stream, name string, blanks ...string) string {
	text := strings.ReplaceAll(draw.Pick(stream, loadLibrary().phrases[name]), `\n`, "\n")
	for i := 0; i < len(blanks); i += 2 {
		text = strings.ReplaceAll(text, "{"+blanks[i]+"}", blanks[i+1])
	}
	return text
}
