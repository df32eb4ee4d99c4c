package deploy_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// The scripts run in a copy of this folder, with the programs of testdata/bin first on PATH.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		here := filepath.Join(env.WorkDir, "deploy")
		env.Setenv("PATH", filepath.Join(here, "testdata", "bin")+":"+env.Getenv("PATH"))
		if err := os.CopyFS(here, os.DirFS(".")); err != nil {
			return err
		}
		makefile, err := os.ReadFile("../Makefile")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(env.WorkDir, "Makefile"), makefile, 0o644); err != nil {
			return err
		}
		return os.RemoveAll(filepath.Join(here, ".env")) // It would be this checkout's own.
	}})
}
