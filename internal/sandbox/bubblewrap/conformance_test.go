package bubblewrap_test

import (
	"testing"

	"github.com/inquest-eval/inquest/internal/sandbox/bubblewrap"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
)

func TestConformance(t *testing.T) {
	sandboxtest.Conformance(t, sandboxtest.Backend(t))
}

// Kernels before 6.6 get a copy of the base in place of an overlay.
func TestConformanceWithoutOverlay(t *testing.T) {
	backend := sandboxtest.Backend(t).(*bubblewrap.Backend)
	backend.CopyBase()
	sandboxtest.Conformance(t, backend)
}
