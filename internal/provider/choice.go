package provider

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/store"
)

// A Choice is a model as a user asks for it.
type Choice struct {
	// Model is PROTOCOL/MODEL.
	Model string `json:"model"`
	// Inference may leave the base URL to the credential or the protocol.
	Inference event.Inference `json:"inference"`
	// Credential is a name or an id. At most one of it and KeyVariable is set.
	Credential  string `json:"credential"`
	KeyVariable string `json:"key_variable"`
}

// A target is a choice that was found valid. Its key has not been read.
type target struct {
	protocol  Protocol
	model     string
	inference event.Inference
	// With neither of these, the key is that of the endpoint's usual variable, if it has one.
	credential *store.Credential
	variable   string
	// typed is set if the user has just given the choice, and not a profile or a run.
	typed bool
}

// ErrNoAntigravity is the error of a manager that has no AntigravityHome.
var ErrNoAntigravity = invalid("antigravity is not available to this account")

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,127}$`)

// resolve checks a choice. A typed one that names no key gets the only credential that fits.
func (m Manager) resolve(ctx context.Context, choice Choice, typed bool) (target, error) {
	protocol, name, err := ParseModel(choice.Model)
	if err != nil {
		return target{}, err
	}
	t := target{protocol: protocol, model: name, inference: choice.Inference, variable: choice.KeyVariable, typed: typed}
	if t.inference.BaseURL, err = cleanURL(FieldBaseURL, t.inference.BaseURL); err != nil {
		return target{}, err
	}
	if err := m.checkKeySource(protocol, choice); err != nil {
		return target{}, err
	}
	if choice.Credential != "" {
		found, err := m.findCredential(ctx, choice.Credential)
		if err != nil {
			return target{}, err
		}
		t.credential = &found
	} else if t.variable == "" && typed {
		if t.credential, err = m.pickCredential(ctx, t); err != nil {
			return target{}, err
		}
	}
	if t.inference.BaseURL == "" {
		if t.inference.BaseURL = protocol.BaseURL; t.credential != nil {
			t.inference.BaseURL = protocol.endpointWith(t.credential.BaseURL)
		}
	}
	if err := m.check(t); err != nil {
		return t, err
	}
	return t, m.checkReach(ctx, protocol, t.inference.BaseURL)
}

func (m Manager) checkKeySource(protocol Protocol, choice Choice) error {
	switch {
	case protocol.Kind == "" && (choice.Credential != "" || choice.KeyVariable != "" || choice.Inference.BaseURL != ""):
		return invalid("%s takes no %s, %s or %s, since %s keeps its own login", protocol.Name, FieldBaseURL, FieldCredential, FieldKeyVariable, protocol.Program)
	case protocol.Kind == "" && m.AntigravityHome == "":
		return ErrNoAntigravity
	case choice.KeyVariable == "":
		return nil
	case choice.Credential != "":
		return invalid("give %s or %s, not both", FieldCredential, FieldKeyVariable)
	case m.Getenv == nil:
		return invalid("this account cannot use keys from the environment; give a %s", FieldCredential)
	case protocol.Kind == CodexLogin:
		return invalid("codex takes no %s, since its tokens rotate; sign in with inquest login codex", FieldKeyVariable)
	case !variableName.MatchString(choice.KeyVariable):
		return invalid("%s takes the name of an environment variable, not the key itself", FieldKeyVariable)
	}
	return nil
}

// pickCredential returns the only credential that fits, if any. An API key in its usual variable
// comes first, as it does in the makers' SDKs.
func (m Manager) pickCredential(ctx context.Context, t target) (*store.Credential, error) {
	baseURL := t.inference.BaseURL
	if t.protocol.Kind == APIKey {
		baseURL = cmp.Or(baseURL, t.protocol.BaseURL)
		if baseURL == "" || m.getenv(t.protocol.usualVariable(baseURL)) != "" {
			return nil, nil
		}
	}
	fitting, err := m.Store.Credentials(ctx, m.Owner)
	fitting = slices.DeleteFunc(fitting, func(c store.Credential) bool {
		return Kind(c.Kind) != t.protocol.Kind || baseURL != "" && !covers(c.BaseURL, baseURL)
	})
	switch {
	case err != nil || len(fitting) == 0:
		return nil, err
	case len(fitting) == 1:
		return &fitting[0], nil
	}
	var names []string
	for _, c := range fitting {
		names = append(names, c.Name)
	}
	return nil, invalid("several credentials fit %s/%s; choose one with %s: %s", t.protocol.Name, t.model, FieldCredential, strings.Join(names, ", "))
}

func (m Manager) check(t target) error {
	p, baseURL := t.protocol, t.inference.BaseURL
	if p.SelfHosted && baseURL == "" {
		return invalid("a %s model needs %s, such as http://localhost:8000/v1", p.Name, FieldBaseURL)
	}
	if err := p.Check(t.inference); err != nil {
		return invalid("%v", err)
	}
	switch {
	case t.credential != nil:
		return t.accepts(*t.credential)
	case t.variable != "" || p.Kind == "" || p.SelfHosted || m.Getenv != nil && p.usualVariable(baseURL) != "":
		return nil
	case p.Kind == CodexLogin:
		return invalid("no Codex sign-in is saved for %s%s", baseURL, m.hint("run inquest login codex"))
	case m.Getenv == nil:
		return invalid("%s needs a %s", p.Name, FieldCredential)
	}
	return invalid("%s at %s needs %s or %s, since $%s goes unasked only to its maker", p.Name, baseURL, FieldCredential, FieldKeyVariable, p.KeyVariable)
}

// accepts is what keeps a saved key from going anywhere that it was not meant for.
func (t target) accepts(c store.Credential) error {
	switch {
	case Kind(c.Kind) != t.protocol.Kind:
		return wrongKind(c, t.protocol)
	case !covers(c.BaseURL, t.inference.BaseURL):
		const byDefault = "its maker's endpoint"
		return invalid("credential %s was saved for %s, and is never sent to %s; save another credential for that",
			c.Name, cmp.Or(c.BaseURL, byDefault), cmp.Or(t.inference.BaseURL, byDefault))
	}
	return nil
}

func wrongKind(c store.Credential, p Protocol) error {
	return invalid("credential %s is of kind %s, and %s needs one of kind %s", c.Name, c.Kind, p.Name, p.Kind)
}

// getenv returns nothing to an owner who may not read the environment.
func (m Manager) getenv(variable string) string {
	if m.Getenv == nil || variable == "" {
		return ""
	}
	return strings.TrimSpace(m.Getenv(variable))
}

// keyVariable returns the variable that holds the target's key, if one does.
func (m Manager) keyVariable(t target) string {
	if t.credential != nil || m.Getenv == nil {
		return ""
	}
	return cmp.Or(t.variable, t.protocol.usualVariable(t.inference.BaseURL))
}
