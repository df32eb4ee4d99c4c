package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inquest-eval/inquest/internal/harbor"
	"github.com/inquest-eval/inquest/internal/sandbox"
	"github.com/inquest-eval/inquest/internal/sandbox/bubblewrap"
	"github.com/inquest-eval/inquest/internal/sandbox/docker"
	"github.com/inquest-eval/inquest/internal/sandbox/hostdir"
	"github.com/inquest-eval/inquest/internal/sandbox/image"
)

const sandboxVariable = "INQUEST_SANDBOX"

// addSandboxFlag makes the flag set the variable, so that processes which a command starts agree.
func addSandboxFlag(root *cobra.Command) {
	usage := fmt.Sprintf("the sandbox `BACKEND`: bubblewrap or docker (default $%s, or %s)", sandboxVariable, defaultSandbox())
	root.PersistentFlags().Func("sandbox", usage, func(name string) error {
		return cmp.Or(checkSandbox(sandboxName(name)), os.Setenv(sandboxVariable, name))
	})
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		if err := checkSandbox(chosenSandbox()); err != nil {
			return wrongCall("$%s is %q: %w", sandboxVariable, os.Getenv(sandboxVariable), err)
		}
		return nil
	}
}

func defaultSandbox() string {
	if runtime.GOOS == "linux" {
		return "bubblewrap"
	}
	return "docker"
}

func sandboxName(given string) string {
	return cmp.Or(strings.ToLower(strings.TrimSpace(given)), defaultSandbox())
}

func chosenSandbox() string { return sandboxName(os.Getenv(sandboxVariable)) }

func checkSandbox(name string) error {
	switch {
	case name == "docker", name == defaultSandbox():
		return nil
	case name == "bubblewrap":
		return errors.New("bubblewrap needs Linux; choose docker")
	}
	return errors.New("choose bubblewrap or docker")
}

func (a *app) newBackend() sandbox.Backend { return hostdir.Bounded(chosenBackend(), a.pruner) }

func chosenBackend() sandbox.ImageKeeper {
	if chosenSandbox() == "docker" {
		return docker.New(docker.Config{CacheDir: cacheDir(), Image: os.Getenv(docker.ImageVariable), Runtime: os.Getenv(docker.RuntimeVariable)})
	}
	return bubblewrap.New(bubblewrap.Config{CacheDir: cacheDir(), Root: os.Getenv(image.RootVariable)})
}

// chooseBackend settles on the one backend that can play tasks on these terms.
func (a *app) chooseBackend(terms harbor.Terms) error {
	switch {
	case terms.DefaultImage && chosenSandbox() == "docker":
		return wrongCall("--image default needs bubblewrap, and the sandbox is docker")
	case terms.DefaultImage:
		return nil
	case os.Getenv(sandboxVariable) != "" && chosenSandbox() != "docker":
		return wrongCall("a task's own image needs Docker; give --sandbox docker, or play it with --image default")
	}
	a.tasksBringImages = true
	return os.Setenv(sandboxVariable, "docker")
}

func (a *app) backend() sandbox.Backend {
	if a.tasksBringImages {
		return harbor.WithoutOwnImage(a.newBackend())
	}
	return a.newBackend()
}
