//go:build long

package docker_test

import (
	"testing"

	"github.com/inquest-eval/inquest/internal/sandbox/docker/dockertest"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
)

func TestLongConformance(t *testing.T) { sandboxtest.Conformance(t, dockertest.Backend(t)) }

func TestLongOracleScoresAsOnBubblewrapAtFullSize(t *testing.T) {
	compareOracles(t, "terminal-repository", "full")
}
