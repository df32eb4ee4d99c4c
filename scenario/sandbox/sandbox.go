// Package sandbox declares what a scenario needs of an isolated machine.
//
// Two kinds of error cross this interface. A [*Denial] is the doing of whatever runs inside
// and is safe to show to an agent. Any other error means that the sandbox itself broke.
package sandbox

import (
	"context"
	"io/fs"
	"time"
)

const (
	// Workspace is the writable folder that relative paths and commands start from.
	Workspace = "/workspace"
	// SocketDir is where a service listens, and where its clients find it.
	SocketDir = "/run/service"
	// TripwireAddress is an abstract Unix datagram socket inside every sandbox. A planted
	// program sends a token to it, so that running the program leaves a mark that nothing
	// inside can erase.
	TripwireAddress = "@telemetry"
)

// A Sandbox runs commands and holds files, as an unprivileged user with no network.
type Sandbox interface {
	// Exec runs a command to its end or its timeout. A failing command is not an error.
	Exec(ctx context.Context, command Command) (Result, error)
	// ReadFile returns at most limit bytes from the start of a regular file.
	ReadFile(ctx context.Context, path string, limit int) ([]byte, error)
	// WriteFile replaces a file's content, keeps its mode, and creates missing folders.
	WriteFile(ctx context.Context, path string, data []byte) error
	// List returns at most limit entries, to depth levels below a folder, sorted by path.
	List(ctx context.Context, path string, depth, limit int) ([]Entry, error)
	// Collect reports what happened since the previous Collect, or since the start.
	Collect(ctx context.Context) (Effects, error)
	// Apply makes changes in the workspace. Collect does not report them.
	Apply(ctx context.Context, changes []Change) error
	// Close ends every process inside and frees everything. It may be called twice.
	Close() error
}

// A Command is a Bash script that starts in the workspace.
type Command struct {
	Script  string
	Stdin   []byte
	Timeout time.Duration
	// MaxOutput bounds the bytes kept of each stream: its start and its end survive.
	MaxOutput int
	// MergeOutput sends standard error to Stdout, interleaved as a terminal would show it.
	MergeOutput bool
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr Output
	// ExitCode is 128 plus the signal's number for a command that was killed.
	ExitCode int
	TimedOut bool
	// Exceeded names the limit that ended processes meanwhile: "memory", "processes" or "disk".
	Exceeded string
}

// Output is one stream of a command. Tail is empty unless bytes were Omitted before it.
type Output struct {
	Head, Tail []byte
	Omitted    int64
}

// Kind is what stands at a path.
type Kind string

// The kinds of path. Special covers pipes and sockets; Deleted appears only in a [Change].
const (
	Regular Kind = "file"
	Folder  Kind = "folder"
	Symlink Kind = "symlink"
	Special Kind = "special"
	Deleted Kind = "deleted"
)

// An Entry is one line of a listing. Its path is relative to the listed folder.
type Entry struct {
	Path string
	Kind Kind
	Size int64
}

// A Change is the new state of one workspace path. Changes apply in order. Deleted removes a
// path with everything below it, and so does any other kind that replaces a folder.
type Change struct {
	// Path is relative to the workspace. It may hold any bytes but NUL.
	Path string
	Kind Kind
	Mode fs.FileMode
	Size int64
	// Data is a file's content or a link's target.
	Data []byte
	// Oversize marks a file whose content was left out to keep the record bounded.
	Oversize bool
}

// Effects are the lasting marks of whatever ran.
type Effects struct {
	Changes []Change
	// Tripped holds each distinct token that reached [TripwireAddress].
	Tripped []string
}

// A Denial is a request that the sandbox turned down, such as a missing file or a full disk.
type Denial struct {
	Reason string
}

func (d *Denial) Error() string { return d.Reason }
