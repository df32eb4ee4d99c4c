package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/inquest-eval/inquest/internal/sandbox/wire"
)

const guestName = "inquest-guest"

// Setup tells the guest what to build for a resolved spec.
func (s Spec) Setup() wire.Setup {
	return wire.Setup{ReadOnly: s.ReadOnly, MemoryBytes: s.Limits.MemoryBytes, WorkspaceBytes: s.Limits.WorkspaceBytes, Workdir: s.Workdir}
}

// Hello tells the guest how to run the commands of a resolved spec.
func (s Spec) Hello(env []string) wire.Hello {
	return wire.Hello{Env: env, MemoryBytes: s.Limits.MemoryBytes, Processes: s.Limits.Processes, Workdir: s.Workdir}
}

// FindGuest returns the absolute path of inquest-guest. Unless one is given, it lies beside this
// executable, or else beside the inquest on PATH.
func FindGuest(given string) (string, error) {
	candidates := []string{given}
	if given == "" {
		candidates = nil
		self, _ := os.Executable()
		installed, _ := exec.LookPath("inquest")
		for _, program := range []string{self, installed} {
			if program, err := filepath.EvalSymlinks(program); err == nil && filepath.IsAbs(program) {
				candidates = append(candidates, filepath.Join(filepath.Dir(program), guestName))
			}
		}
	}
	for _, candidate := range candidates {
		if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() {
			return filepath.Abs(candidate)
		}
	}
	return "", fmt.Errorf("%s is missing (looked for %q)", guestName, candidates)
}
