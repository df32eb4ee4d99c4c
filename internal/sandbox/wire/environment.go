package wire

import (
	"fmt"
	"slices"
	"strings"
)

// Override returns an environment with NAME=value settings added or replaced.
func Override(env, settings []string) ([]string, error) {
	env = slices.Clone(env)
	for _, setting := range settings {
		name, _, ok := strings.Cut(setting, "=")
		if !ok || name == "" || strings.ContainsRune(setting, 0) {
			return nil, fmt.Errorf("the setting %q does not have the form NAME=value", setting)
		}
		env = slices.DeleteFunc(env, func(earlier string) bool { return strings.HasPrefix(earlier, name+"=") })
		env = append(env, setting)
	}
	return env, nil
}
