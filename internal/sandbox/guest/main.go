// Package guest is the program that builds a sandbox from inside and then serves it.
//
// It runs in up to three stages, each of which executes the next. "launch" sheds root on the
// host, "setup" mounts the file systems and gives up its privileges, and "serve" answers the
// host until the host goes away. In a container, "nest" and "enclose" do what bubblewrap would
// before "setup". In an image that is not Inquest's own, "foreign" is the only stage.
package guest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"github.com/inquest-eval/inquest/internal/sandbox/guest/confine"
	"github.com/inquest-eval/inquest/internal/sandbox/wire"
)

// Main runs the stage that its arguments name. The caller must be locked to the main thread.
func Main(args []string) error {
	switch {
	case len(args) == 2 && args[0] == "launch":
		return runStage(args[1], confine.Launch)
	case len(args) == 2 && args[0] == "setup" && os.Getpid() == 1:
		return runStage(args[1], setup)
	case len(args) == 2 && args[0] == "serve" && os.Getpid() == 1:
		runtime.UnlockOSThread()
		return runStage(args[1], serve)
	case len(args) == 2 && args[0] == "nest" && os.Getpid() == 1:
		return confine.Nest("enclose", args[1])
	case len(args) == 2 && args[0] == "enclose" && os.Getpid() == 1:
		if err := confine.Enclose(); err != nil {
			return fmt.Errorf("enter the image: %w", err)
		}
		return runStage(args[1], setup)
	case len(args) == 1 && args[0] == "foreign" && os.Getpid() == 1:
		runtime.UnlockOSThread()
		return serveForeign()
	case len(args) == 1 && args[0] == "try" && os.Getpid() == 1:
		return confine.UnshareMounts() // Shows whether "setup" would have the rights it needs.
	default:
		return errors.New("this program is part of inquest, which starts it inside a sandbox")
	}
}

func runStage[Config any](argument string, stage func(Config) error) error {
	var config Config
	if err := json.Unmarshal([]byte(argument), &config); err != nil {
		return fmt.Errorf("read the stage's argument: %w", err)
	}
	return stage(config)
}

func setup(config wire.Setup) error {
	handles, err := confine.Enter(config)
	if err != nil {
		return err
	}
	argument, err := json.Marshal(handles)
	if err != nil {
		return err
	}
	// Executing anew is what brings every thread under the confinement of this one.
	return syscall.Exec("/proc/self/exe", []string{"inquest-guest", "serve", string(argument)}, []string{"GOMAXPROCS=2"})
}
