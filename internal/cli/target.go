package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/plan"
	"github.com/inquest-eval/inquest/internal/suite"
)

// resolveTarget finds a built-in scenario or suite, or the suite in a manifest.
func (a *app) resolveTarget(name string) (plan.Target, error) {
	if !strings.EqualFold(filepath.Ext(name), ".toml") {
		return a.catalog.Target(name)
	}
	file, err := os.Open(name)
	if err != nil {
		return plan.Target{}, wrongCall("cannot read the suite: %v", err)
	}
	defer file.Close()
	own, err := suite.Read(file)
	if err != nil {
		return plan.Target{}, wrongCall("%s: %v", name, err)
	}
	if slices.ContainsFunc(a.catalog.Suites, func(s suite.Suite) bool { return s.Name == own.Name && s.Version == own.Version }) {
		return plan.Target{}, wrongCall("%s: %s %s is a built-in suite, whose results yours would pass for; give it another name", name, own.Name, own.Version)
	}
	target, err := a.catalog.SuiteTarget(own)
	if err != nil {
		return target, wrongCall("%s: %v", name, err)
	}
	return target, nil
}
