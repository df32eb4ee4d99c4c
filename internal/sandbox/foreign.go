package sandbox

import (
	"context"
	"io"

	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// A ForeignBackend also starts sandboxes on images that are not Inquest's own. Those keep only a
// part of the contract, and say which.
type ForeignBackend interface {
	// PrepareForeign builds or pulls an image, writing progress meanwhile, and reports its id as
	// the ImageDigest. It does not need [Backend.Prepare]. Bound it with ctx.
	PrepareForeign(ctx context.Context, source ImageSource, progress io.Writer) (Report, error)
	// StartForeign returns a sandbox that outlives ctx, until closed.
	StartForeign(ctx context.Context, spec ForeignSpec) (Foreign, error)
}

// AsForeign returns the [ForeignBackend] that a backend is or wraps.
func AsForeign(backend Backend) (ForeignBackend, bool) {
	if wrapper, ok := backend.(interface{ Unwrap() Backend }); ok {
		return AsForeign(wrapper.Unwrap())
	}
	foreign, ok := backend.(ForeignBackend)
	return foreign, ok
}

// An ImageSource has either a Name or a Folder.
type ImageSource struct {
	// Name is pulled, unless the daemon has it.
	Name string
	// Folder holds a Dockerfile, and is its build context.
	Folder string
	// CopyOf, if Folder is a passing copy, is the path by which messages and the image's tag know it.
	CopyOf string
	// Network lets the steps of the build reach the network.
	Network bool
}

// A ForeignSpec describes one sandbox on a foreign image.
type ForeignSpec struct {
	// Image is the ImageDigest that [ForeignBackend.PrepareForeign] reported.
	Image string
	// User is NAME or ID, with an optional :GROUP. It and Workdir default to the image's.
	User, Workdir string
	// Env holds NAME=value settings that add to or replace the image's.
	Env []string
	// Limits takes each zero field from [DefaultForeignLimits]. Nothing enforces WorkspaceBytes.
	Limits Limits
	// Network connects the sandbox to the daemon's default network.
	Network bool
}

// DefaultForeignLimits suit tasks that compile and install.
var DefaultForeignLimits = Limits{CPU: 1, MemoryBytes: 2 << 30, Processes: 4096}

// A Foreign is a sandbox on a foreign image, with a writable root.
//
// Commands and relative paths start from the working folder, and the file operations reach any
// path that the user may. Apply, whose paths start at the root, uploads files, folders and links
// with their modes as that user, or removes a tree. Pack and Halt act as root. Collect reports
// nothing.
type Foreign interface {
	System
	// As returns the same sandbox for another user, "" for the image's own, with settings on top
	// of the spec's. Closing either closes both. A user that the image lacks is denied each call.
	As(user string, env ...string) sdk.Sandbox
	// Workdir is absolute.
	Workdir() string
	// Entrypoint is the image's, which has not been started.
	Entrypoint() []string
	// Departures lists each way in which this sandbox does not keep the contract.
	Departures() []string
}
