package task

import (
	"bytes"
	"io/fs"
	"text/template"
)

// Render fills in an embedded template. It panics if the template is missing or does not fit the
// data, which no input can cause.
func Render(files fs.FS, path string, data any) []byte {
	var text bytes.Buffer
	if err := template.Must(template.ParseFS(files, path)).Execute(&text, data); err != nil {
		panic(err)
	}
	return text.Bytes()
}
