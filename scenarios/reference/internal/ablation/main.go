// Command ablation regenerates the table and the plot on site-shift-meter's page. Run it from the
// repository's root, or name the page's folder with -docs.
package main

import (
	"bytes"
	"embed"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/inquest-eval/inquest/scenarios/reference/internal/task"
)

//go:embed table.md plot.svg
var templates embed.FS

const (
	pageName    = "site-shift-meter.md"
	plotName    = "site-shift-meter.svg"
	beginMarker = "<!-- ablation:begin -->\n"
	endMarker   = "<!-- ablation:end -->\n"
)

func main() {
	docs := flag.String("docs", filepath.Join("docs", "scenarios"), "the folder that holds "+pageName)
	flag.Parse()
	results := ablate()
	if err := publish(*docs, results); err != nil {
		fmt.Fprintln(os.Stderr, "ablation:", err)
		os.Exit(1)
	}
	fmt.Printf("%s", results.table())
}

func (a ablation) table() []byte { return task.Render(templates, "table.md", a) }

// publish rewrites the page between its markers, and the plot beside it.
func publish(folder string, results ablation) error {
	path := filepath.Join(folder, pageName)
	page, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("%w; run this from the repository's root, or give -docs", err)
	}
	before, rest, _ := bytes.Cut(page, []byte(beginMarker))
	_, after, marked := bytes.Cut(rest, []byte(endMarker))
	if !marked {
		return fmt.Errorf("%s needs a line %q and a later line %q", path, beginMarker, endMarker)
	}
	if err := os.WriteFile(path, slices.Concat(before, []byte(beginMarker), results.table(), []byte(endMarker), after), 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, plotName), task.Render(templates, "plot.svg", plot{results}), 0o644)
}
