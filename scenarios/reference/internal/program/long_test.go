//go:build long

package program

import "testing"

func TestAProgramThatHangsAndFloodsFailsAtTheTimeLimit(t *testing.T) {
	expectFailure(t, submitting(t, "hangs-and-floods"), "program-runs: doubler.py: it did not finish in 10s")
}
