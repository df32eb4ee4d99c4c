package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/store"
)

// ErrNoProgram is wrapped by the error for an official CLI that is not installed.
var ErrNoProgram = errors.New("needs its maker's CLI")

// Agent returns the model that a user has chosen, with its key. It contacts no provider.
func (m Manager) Agent(ctx context.Context, choice Choice) (model.Agent, error) {
	t, err := m.resolve(ctx, choice, true)
	if err != nil {
		return model.Agent{}, err
	}
	return m.connect(ctx, t)
}

// ProfileAgent is Agent for a profile, by its name or id.
func (m Manager) ProfileAgent(ctx context.Context, ref string) (model.Agent, error) {
	profile, err := m.findProfile(ctx, ref)
	if err != nil {
		return model.Agent{}, err
	}
	t, err := m.resolve(ctx, choiceOf(profile), false)
	if err != nil {
		return model.Agent{}, fmt.Errorf("profile %s: %w", profile.Name, err)
	}
	agent, err := m.connect(ctx, t)
	if err != nil {
		return model.Agent{}, fmt.Errorf("profile %s: %w", profile.Name, err)
	}
	agent.Access.Profile, agent.Access.ProfileID = profile.Name, profile.ID
	return agent, nil
}

// Reopen returns a run's model, at the endpoint and with the parameters that the run started with,
// and with today's key. The identity names the variable that is sent, so it must come from a run
// that this owner started, and never from an imported one.
func (m Manager) Reopen(ctx context.Context, identity event.Identity) (model.Agent, error) {
	if identity.Inference == nil {
		return model.Agent{}, fmt.Errorf("%s is not a model", identity.Agent)
	}
	access := cmp.Or(identity.Access, &event.Access{})
	frozen := Choice{Model: identity.Agent, Inference: *identity.Inference}
	// A profile that was switched to another credential takes its runs along, where that one fits.
	if profile, err := m.Store.Profile(ctx, m.Owner, access.ProfileID); err == nil && profile.CredentialID != "" {
		frozen.Credential = profile.CredentialID
		if t, err := m.resolve(ctx, frozen, false); err == nil && t.inference.BaseURL == frozen.Inference.BaseURL {
			return m.reconnect(ctx, t, identity)
		}
	}
	frozen.Credential, frozen.KeyVariable = access.CredentialID, access.KeyVariable
	t, err := m.resolve(ctx, frozen, false)
	if errors.Is(err, store.ErrNotFound) {
		return model.Agent{}, fmt.Errorf("the credential that %s used has been deleted; go on with inquest fork", identity.Agent)
	} else if err != nil {
		return model.Agent{}, err
	}
	return m.reconnect(ctx, t, identity)
}

func (m Manager) reconnect(ctx context.Context, t target, identity event.Identity) (model.Agent, error) {
	agent, err := m.connect(ctx, t)
	if err == nil && identity.Access != nil {
		agent.Access.Profile, agent.Access.ProfileID = identity.Access.Profile, identity.Access.ProfileID
	}
	return agent, err
}

func (m Manager) connect(ctx context.Context, t target) (model.Agent, error) {
	config, err := m.programConfig(t.protocol)
	if err != nil {
		return model.Agent{}, err
	}
	config.Model, config.Inference = t.model, t.inference
	agent := model.Agent{
		Name: t.protocol.Name + "/" + t.model, Inference: &t.inference, Access: &event.Access{KeyVariable: m.keyVariable(t)},
		Open:    func() model.Model { return t.protocol.Open(config) },
		Secrets: func() event.Secrets { return event.Secrets{config.Key} },
		Account: cmp.Or(origin(t.inference.BaseURL), t.protocol.Name),
	}
	if variable := agent.Access.KeyVariable; variable != "" {
		agent.Account += " $" + variable
		config.Key, err = m.keyFromEnvironment(t, variable)
		return agent, err
	}
	if t.credential == nil {
		return agent, nil
	}
	agent.Access.CredentialID, agent.Account = t.credential.ID, "credential "+t.credential.ID
	if t.protocol.Kind == CodexLogin {
		login := m.newCodexLogin(*t.credential)
		config.Login, agent.Secrets = login, login.secrets
		_, _, err = login.load(ctx)
		return agent, err
	}
	key, err := m.Vault.Reveal(ctx, *t.credential)
	config.Key = string(key)
	return agent, err
}

// programConfig returns the part of a configuration that comes from the deployment.
func (m Manager) programConfig(p Protocol) (model.Config, error) {
	config := model.Config{Transport: m.Transport}
	if p.Kind == "" {
		if config.Home = m.AntigravityHome; config.Home == "" {
			return config, ErrNoAntigravity
		}
	}
	if p.Program == "" {
		return config, nil
	}
	var err error
	if config.Program, err = exec.LookPath(p.Program); err != nil {
		return config, fmt.Errorf("%s %w, and there is no %s on the PATH", p.Name, ErrNoProgram, p.Program)
	}
	return config, nil
}

// keyFromEnvironment repeats no name that the user has just typed, in case that was the key itself.
func (m Manager) keyFromEnvironment(t target, variable string) (string, error) {
	key := m.getenv(variable)
	called, subject := "$%s", any(variable)
	if t.typed && variable != t.protocol.usualVariable(t.inference.BaseURL) {
		called, subject = "the variable that %s names", FieldKeyVariable
	}
	saveIt := "inquest credentials add"
	if t.protocol.Kind == ClaudeCodeToken {
		saveIt = "inquest login claude-code"
	}
	switch {
	case key == "":
		return "", invalid(called+" is empty or not exported; put the key in it, or save the key with %s", subject, saveIt)
	case !isKey(key):
		return "", invalid(called+" holds white space or other characters that no key has", subject)
	}
	return key, nil
}
