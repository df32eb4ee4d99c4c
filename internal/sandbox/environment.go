package sandbox

import "github.com/inquest-eval/inquest/internal/sandbox/wire"

var standardEnvironment = []string{
	"PATH=/usr/local/bin:/usr/bin:/bin",
	"HOME=" + wire.Home,
	"USER=agent",
	"LANG=C.UTF-8",
	"TZ=UTC",
	"TERM=dumb",
	"PAGER=cat",
	// Compiled files would show up among the agent's changes.
	"PYTHONDONTWRITEBYTECODE=1",
	// Go programs such as esbuild would start a thread, which counts as a process, for each of
	// the host's cores.
	"GOMAXPROCS=2",
}

// Environment returns all the settings of the sandbox's commands.
func (s Spec) Environment() ([]string, error) { return wire.Override(standardEnvironment, s.Env) }
