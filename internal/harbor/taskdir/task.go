// Package taskdir reads a task directory in Harbor's format, and runs nothing. Each mistake names
// its file, and its line where it has one.
package taskdir

import (
	"strings"
	"time"
)

// The files that have a fixed name.
const (
	ConfigFile  = "task.toml"
	TestScript  = "test.sh"
	SolveScript = "solve.sh"
	SetupScript = "setup.sh"
	Dockerfile  = "Dockerfile"
)

// A Task is a directory with all its defaults and older spellings resolved.
type Task struct {
	Name, Description string
	// Version is a digest of every file that bears on a run.
	Version     string
	Environment Environment
	// Steps holds one step without a name, unless the task has [[steps]].
	Steps []Step
	// FinalOnly takes the last step's reward in place of the mean.
	FinalOnly   bool
	SolutionEnv []Setting
	// Attacks are the author's own cheats by name, each laid out like a solution.
	Attacks map[string]Tree
	// Unknown names each key that has no meaning here or in Harbor.
	Unknown []string
	// Notes tell the author about files that were repaired, or that look wrong.
	Notes []string
}

// An Environment describes a container.
type Environment struct {
	// Image is a name to pull. It beats a Dockerfile in Context.
	Image string
	// Folder is where in the task Context comes from.
	Folder       string
	Context      Tree
	BuildTimeout time.Duration
	// These are zero where the task leaves them open.
	CPUs                  float64
	MemoryMiB, StorageMiB int64
	Workdir               string
	Env                   []Setting
	Network               Network
	Healthcheck           *Healthcheck
}

// A Step is one instruction with its tests.
type Step struct {
	Name, Instruction string
	// Workdir is put into the working folder before the step. Solution is nil if there is none.
	Workdir, Tests, Solution Tree
	Healthcheck              *Healthcheck
	Agent, Verifier          Phase
	VerifierEnv              []Setting
	// Separate is the tests' own container, or nil if they run in the agent's.
	Separate  *Environment
	Hooks     []Hook
	Artifacts []Artifact
	// MinReward holds the rewards below which no further step is played.
	MinReward Reward
}

// A Phase is the agent's or the verifier's part of a step.
type Phase struct {
	// Timeout is zero for none, and User empty for the image's own.
	Timeout time.Duration
	User    string
	Network Network
}

// A Network is what a phase may reach.
type Network struct {
	Mode string
	// At is the setting's file and line, and empty for the format's default.
	At string
}

// The network modes. An allowlist without hosts is read as NoNetwork.
const (
	Public    = "public"
	NoNetwork = "no-network"
	Allowlist = "allowlist"
)

// A Setting is an environment variable.
type Setting struct {
	Name string
	// Host names the host's variable that the task asks for, if any. Value is then the fallback.
	Host, Value string
	// Required is set for a host's variable without a fallback.
	Required bool
	At       string
}

// A Healthcheck is a command that must succeed before the agent starts.
type Healthcheck struct {
	Command                                       string
	Interval, Timeout, StartPeriod, StartInterval time.Duration
	Retries                                       int
}

// A Hook is a command that runs in the agent's container once the agent is done.
type Hook struct {
	Command, User string
	Timeout       time.Duration
}

// An Artifact is a path that a separate verifier gets from the agent's container.
type Artifact struct {
	Source  string
	Exclude []string
}

// An UnsupportedError lists what a valid task needs and Inquest cannot give.
type UnsupportedError struct {
	Features []string
}

func (e *UnsupportedError) Error() string {
	return "Inquest cannot run a task that needs " + strings.Join(e.Features, ", and ")
}
