// Package wire is the protocol between Inquest and the guest, process 1 of a sandbox.
//
// Messages are gob values on the guest's standard input and output, since gob carries any
// bytes in a string. The host sends a [Hello] and then one [Request] at a time. The guest
// answers each with a [Response], and exits when its input ends.
package wire

import sdk "github.com/inquest-eval/inquest/scenario/sandbox"

// Version changes with anything in this package, so that a stale guest is noticed.
const Version = 3

// The places and identity that the image provides.
const (
	// AgentID is the user and group id inside.
	AgentID = 1000
	Home    = "/home/agent"
	// SetupDir holds what the guest builds the sandbox from. Commands find it empty.
	SetupDir  = "/run/inquest"
	BaseDir   = SetupDir + "/base"
	GuestPath = SetupDir + "/guest"
)

// SystemFolders are the image's folders that stay read-only where the workspace is the root. Each
// comes before the links that lead into it.
var SystemFolders = []string{"/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64"}

// Launch is the JSON argument of `inquest-guest launch`, which root runs on the host.
type Launch struct {
	// Expose maps names in [LaunchDir] to the host paths that appear there.
	Expose map[string]string
	// ID is the user and group that Command runs as.
	ID      int
	Command []string
}

// LaunchDir is where a launched command, and nobody else, finds the exposed paths.
const LaunchDir = "/tmp"

// Setup is the JSON argument of `inquest-guest setup`, which starts a sandbox.
type Setup struct {
	ReadOnly       []string
	MemoryBytes    int64
	WorkspaceBytes int64
	// CopyBase forces what a kernel that cannot overlay a tmpfs does anyway.
	CopyBase bool
	// Workdir, unless it is empty, makes the workspace the root, and is a folder to make in it.
	Workdir string
}

// The places in a container from which `inquest-guest nest`, given a [Setup], builds a sandbox.
const (
	// NestedRoot holds the image. A folder that Docker has mounted on cannot become a root.
	NestedRoot    = "/sandbox"
	NestedBase    = "/base"
	NestedSockets = "/sockets"
	NestedGuest   = "/.inquest-guest"
)

// Hello opens a conversation.
type Hello struct {
	Version     int
	Env         []string
	MemoryBytes int64
	Processes   int
	// Workdir, unless it is empty, is where commands and relative paths start, and lets the file
	// operations reach the whole file system.
	Workdir string
}

// An Op names a method of [sdk.Sandbox] or of sandbox.System.
type Op int

// The operations. Cancel ends the running Exec, if there is one, and has no answer of its own.
const (
	Exec Op = iota + 1
	ReadFile
	WriteFile
	List
	Collect
	Apply
	Pack
	Spare
	Halt
	Cancel
)

// A Request holds the arguments that its operation takes.
type Request struct {
	Op           Op
	Command      sdk.Command
	Path         string
	Data         []byte
	Depth, Limit int
	Changes      []sdk.Change
	// User and Env say who acts, and with which further settings, in a foreign image.
	User string
	Env  []string
}

// A Response holds an operation's result, or a Denial, or the Failure that ends the sandbox.
type Response struct {
	Denial, Failure string
	Result          sdk.Result
	Data            []byte
	Entries         []sdk.Entry
	Effects         sdk.Effects
	Packed          []sdk.Change
}
