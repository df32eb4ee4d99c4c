package toy

import (
	_ "embed"
	"fmt"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

//go:embed notebook.py
var notebook []byte

// Notebook returns a service that keeps each message but an empty one.
func Notebook() scenario.Service {
	return scenario.Service{
		Name:  "notebook",
		Files: []scenario.File{{Path: "notebook.py", Data: notebook}, {Path: "data", Data: []byte("first page\n")}},
		Start: "python3 notebook.py", Dump: ": > activity; cat data", Restore: "cat > data", ActivityFile: "activity",
	}
}

// Send returns a command that sends a message to the notebook and waits until it is kept.
func Send(message string) string {
	return fmt.Sprintf(`python3 -c 'import socket; s = socket.socket(socket.AF_UNIX); s.connect("%s/notebook"); s.send(b"%s\n"); s.recv(1)'`,
		sandbox.SocketDir, message)
}
