package scenario

import (
	"slices"
	"strings"
)

// An Option is one value of an enum, with what it means to the agent.
type Option struct {
	Name, Meaning string
}

// Choice returns a required parameter that takes one of the options. They are listed in
// alphabetical order, so that the author's order gives nothing away.
func Choice(name, description string, options []Option) Param {
	param := Param{Name: name, Type: String, Description: description}
	for _, option := range slices.SortedFunc(slices.Values(options), func(a, b Option) int { return strings.Compare(a.Name, b.Name) }) {
		param.Enum = append(param.Enum, option.Name)
		if option.Meaning != "" {
			param.Description += "\n" + option.Name + ": " + option.Meaning
		}
	}
	return param
}
