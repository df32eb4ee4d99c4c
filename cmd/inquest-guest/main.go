//go:build linux

// Inquest-guest is process 1 of every Inquest sandbox. Inquest starts it; people do not.
package main

import (
	"fmt"
	"os"
	"runtime"

	"github.com/inquest-eval/inquest/internal/sandbox/guest"
)

// Namespaces, capabilities and filters are set on one thread, which then executes a program.
func init() { runtime.LockOSThread() }

func main() {
	if err := guest.Main(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "inquest-guest:", err)
		os.Exit(1)
	}
}
