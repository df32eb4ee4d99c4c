//go:build long

package worker_test

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// TestLongChaos has the real command, with its own leases. Eleven waves and a last run make 100 runs.
func TestLongChaos(t *testing.T) {
	c := newChaos(t, "inquest", "worker", "--slots", fmt.Sprint(capacity))
	kill, freeze := (*chaos).kill, (*chaos).freeze
	c.play(9, kill, kill, kill, kill, freeze, freeze, freeze, outage(0), outage(0), outage(15*time.Second))
	for _, name := range []string{"SIGKILL", "SIGSTOP"} {
		if times := c.takeovers[name]; len(times) == 0 || slices.Max(times) >= 30*time.Second {
			t.Errorf("the takeovers after %s took %v", name, times)
		}
	}
}
