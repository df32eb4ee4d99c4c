// Package contain keeps a panic in a scenario's code from ending the process, and with it
// every other run.
package contain

import (
	"fmt"
	"runtime/debug"
)

// Panic calls a function, and returns its error or its panic with the stack.
func Panic(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return call()
}
