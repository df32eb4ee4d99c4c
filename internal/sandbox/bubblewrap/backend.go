// Package bubblewrap runs sandboxes in Linux namespaces, with no daemon and no privileges.
package bubblewrap

import (
	"github.com/inquest-eval/inquest/internal/sandbox"
)

// Config says where a backend finds and keeps its files.
type Config struct {
	CacheDir string
	Guest    string
}

// A Backend starts bubblewrap sandboxes.
type Backend struct{ sandbox.Backend }

// New returns a backend. Its methods land in the next commit.
func New(Config) *Backend { return &Backend{} }
