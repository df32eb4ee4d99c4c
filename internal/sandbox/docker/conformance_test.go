package docker_test

import (
	"testing"

	"github.com/inquest-eval/inquest/internal/sandbox/docker/dockertest"
	"github.com/inquest-eval/inquest/internal/sandbox/sandboxtest"
)

// The other parts start a hundred containers to try the guest, which bubblewrap shares.
func TestConformance(t *testing.T) {
	sandboxtest.Conformance(t, dockertest.Backend(t), "Isolation", "Guest", "Exec", "Files", "Tripwire", "Tools")
}
