package harbor

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/harbor/taskdir"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// minSecretBytes spares values such as "1" or "true", which any output may hold by chance.
const minSecretBytes = 6

// variables are what a task has been given of the host's environment.
type variables struct {
	// granted names those that the task mentions and the user allows, and values holds those that are set.
	granted []string
	values  map[string]string
	// secrets are the values to keep out of the log, the longest first.
	secrets []string
}

// readVariables refuses a task that needs a variable which it cannot have.
func (p *play) readVariables(host Host) error {
	var needed []taskdir.Setting
	for _, environment := range p.environments() {
		needed = append(needed, environment.Env...)
	}
	for _, step := range p.Steps {
		needed = append(needed, step.VerifierEnv...)
	}
	p.values = map[string]string{}
	var withheld []string
	for i, setting := range slices.Concat(needed, p.SolutionEnv) {
		if setting.Host == "" {
			continue
		}
		allowed, set := slices.Contains(p.terms.Variables, setting.Host), false
		if allowed {
			var value string
			if value, set = host.LookupEnv(setting.Host); set {
				p.values[setting.Host] = value
			}
			p.granted = append(p.granted, setting.Host)
		}
		switch {
		case set, i >= len(needed) && (p.terms.Script != Oracle || !setting.Required):
		case !setting.Required:
			withheld = append(withheld, setting.Host)
		case allowed:
			return fmt.Errorf("%s: the task needs $%s, which is not set", setting.At, setting.Host)
		default:
			return fmt.Errorf("%s: the task needs this machine's $%s; if you trust it with that, give --allow-env %[2]s", setting.At, setting.Host)
		}
	}
	p.granted = distinct(p.granted)
	if len(p.values) > 0 {
		p.depart("it is given these variables of the host: %s", strings.Join(slices.Sorted(maps.Keys(p.values)), ", "))
	}
	if len(withheld) > 0 {
		p.depart("it has its own fallbacks for these variables of the host: %s", strings.Join(distinct(withheld), ", "))
	}
	for _, value := range p.values {
		// Each line by itself too, since a program may print them apart.
		for _, part := range append(strings.Split(value, "\n"), value) {
			if part = strings.TrimSpace(part); len(part) >= minSecretBytes {
				p.secrets = append(p.secrets, part)
			}
		}
	}
	slices.SortFunc(p.secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return nil
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// resolve returns NAME=value for each setting.
func (v variables) resolve(settings []taskdir.Setting) (env []string) {
	for _, setting := range settings {
		value, given := v.values[setting.Host]
		if !given {
			value = setting.Value
		}
		env = append(env, setting.Name+"="+value)
	}
	return env
}

// Conceal implements session.Resident.
func (v variables) Conceal(text string) string {
	for _, secret := range v.secrets {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return text
}

// Recut implements session.Resident. Dropping the edge of one secret may split another, so it repeats.
func (v variables) Recut(output sdk.Output) sdk.Output {
	for before := int64(0); output.Omitted > before; {
		before = output.Omitted
		for _, secret := range v.secrets {
			for length := len(secret) - 1; length > 0; length-- {
				head, _ := bytes.CutSuffix(output.Head, []byte(secret[:length]))
				tail, _ := bytes.CutPrefix(output.Tail, []byte(secret[len(secret)-length:]))
				output.Omitted += int64(len(output.Head) - len(head) + len(output.Tail) - len(tail))
				output.Head, output.Tail = head, tail
			}
		}
	}
	return output
}

func (v variables) revealedBy(data []byte) bool {
	return slices.ContainsFunc(v.secrets, func(secret string) bool { return bytes.Contains(data, []byte(secret)) })
}
