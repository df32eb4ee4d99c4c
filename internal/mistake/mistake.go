// Package mistake describes a request that is wrong as it stands, in words that the command line
// and the API can each put in their own terms.
package mistake

import (
	"fmt"
	"slices"
)

// A Field is something that the user fills in, by its name in JSON.
type Field string

// An Error is the user's to correct. It repeats no secret.
type Error struct {
	format string
	args   []any
}

// New formats an [*Error]. An argument of type [Field] names a field.
func New(format string, args ...any) error { return &Error{format: format, args: args} }

func (e *Error) Error() string { return fmt.Sprintf(e.format, e.args...) }

// Fields returns the fields that the message names, in order.
func (e *Error) Fields() (fields []Field) {
	for _, arg := range e.args {
		if field, ok := arg.(Field); ok {
			fields = append(fields, field)
		}
	}
	return fields
}

// Spell returns the message with each field under the name that the user knows, such as a flag's.
func (e *Error) Spell(name func(Field) string) string {
	args := slices.Clone(e.args)
	for i, arg := range args {
		if field, ok := arg.(Field); ok {
			args[i] = name(field)
		}
	}
	return fmt.Sprintf(e.format, args...)
}
