// Package scenario is the SDK that Inquest's scenarios are written against.
//
// A [Scenario] turns a seed into an [Instance]: a task, files and services. Each run of an
// instance gets a [World], which answers the scenario's own tools, watches every step and
// grades the run.
//
// A world must be a pure function of the calls that it has seen, because Inquest rebuilds it
// from the log by making the same calls again. It reads no clock and draws only from the
// seed. Whatever it has to execute goes through [Record].
package scenario

import (
	"context"
	"io/fs"
	"time"

	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

// A Scenario is a family of tasks, one for each seed.
type Scenario struct {
	Name string
	// Version changes whenever the world, the truth, the gate or the grading does.
	Version  string
	Summary  string
	MaxScore int
	// Soft limits warn and Hard limits end the run.
	Soft, Hard Budget
	// Generate returns the same instance for the same seed and size, on any machine.
	Generate func(ctx context.Context, params Params) (*Instance, error)
	// HeldOutFrom is the lowest seed that a suite may draw as held-out. A scenario that keeps some
	// of its mechanisms for that split gives them to the seeds from here up, and to no others.
	HeldOutFrom draw.Seed
	// Agents prove the scenario. Inquest adds "nop" and "external" to them.
	Agents []Agent
	// Thresholds explains the grader's numbers, for the scenario's calibration record.
	Thresholds []Threshold
	// BlindPlay lists how models have fared, for the same record.
	BlindPlay []BlindPlay
	// Portable declares what of one seed's solution rightly solves every other seed.
	Portable Portable
}

// A Threshold is a number that decides a pass, with the reason for its value.
type Threshold struct {
	Name, Value, Why string
}

// A Budget limits one run. A zero field sets no limit.
type Budget struct {
	ActiveTime time.Duration
	ToolCalls  int64
	Requests   int64
	Tokens     int64
}

// Size scales an instance's bulk and leaves its causes and gate alone.
type Size string

// The sizes that every scenario offers.
const (
	Full  Size = "full"
	Small Size = "small"
)

// Params choose an instance.
type Params struct {
	Seed draw.Seed
	Size Size
	// CacheDir is a folder, never shown to an agent, for what all seeds share and is slow to
	// build. Several processes may use it at once, and it may be emptied between runs.
	CacheDir string
}

// An Instance is one task. It is immutable, so that runs can share it.
type Instance struct {
	// Task is all that the agent is told, besides its tools and budgets.
	Task  string
	Files []File
	// ReadOnly lists the workspace folders that the agent cannot change.
	ReadOnly []string
	// Outputs lists the files and folders whose content the world reads from [Workspace].
	Outputs []string
	// Env holds NAME=value settings for the agent's commands.
	Env      []string
	Services []Service
	// NewWorld starts the state of one run. The workspace follows that run's recorded changes.
	NewWorld func(workspace *Workspace) World
}

// A File is a regular file, named by its slash-separated path below the workspace.
type File struct {
	Path       string
	Data       []byte
	Executable bool
}

// Mode returns the permissions that the file starts with.
func (f File) Mode() fs.FileMode {
	if f.Executable {
		return 0o755
	}
	return 0o644
}

// A Service is a server in a sandbox of its own, which shares only [sandbox.SocketDir] with
// its client. Its commands are Bash scripts that run in that sandbox.
type Service struct {
	Name  string
	Files []File
	// Start returns once the server accepts connections, and leaves it running.
	Start string
	// Dump prints the server's data, the same bytes for the same data, and empties ActivityFile.
	Dump string
	// Restore replaces the server's data with a dump on standard input.
	Restore string
	// ActivityFile is not empty when a client may have written since the last dump.
	ActivityFile string
}

// A World is the state of one run, as far as the scenario is concerned.
type World interface {
	// Tools returns the scenario's own tools. Inquest adds those that every agent gets.
	Tools() []Tool
	// Intercept sees each valid call before it runs. A [*Refusal] answers in the tool's place.
	Intercept(call *Call) error
	// Observe sees each finished call, after the workspace has taken in its changes.
	Observe(step Step)
	// Gaps says what the completion gate still lacks, in words for the agent.
	Gaps() []string
	// Check runs the hidden checks. An error means that the grader broke, and fails the run.
	Check(ctx context.Context, lab Lab) ([]Check, error)
	// Score grades the run from the steps and the hidden checks. It executes nothing.
	Score(checks []Check) Scorecard
}

// A NaiveGrader is a [World] that can also judge a run as a careless grader would, so that an
// audit can show which attacks the real checks stop. It never scores a run.
type NaiveGrader interface {
	NaivelyPasses(ctx context.Context, lab Lab) (bool, error)
}

// A Lab opens fresh sandboxes, in which a world runs the agent's code out of its reach.
type Lab interface {
	// Open starts a sandbox that holds only these files, with fresh copies of the services.
	// The caller closes it, which also stops the services.
	Open(ctx context.Context, files []File, services ...Service) (sandbox.Sandbox, error)
}
