package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/inquest-eval/inquest/internal/egress"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/plan"
	"github.com/inquest-eval/inquest/internal/provider"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/vault"
)

// ErrCommandLineModel keeps the command line's keys out of every account's reach.
var ErrCommandLineModel = errors.New("the command line started this run with its own keys; go on there with inquest resume")

// Providers gives each account its own credentials and models, on a server or a worker.
type Providers struct {
	shared   provider.Manager
	accounts store.Accounts
}

// NewProviders returns providers whose requests go only where the stored settings allow.
func NewProviders(s store.Store, secrets *vault.Vault, antigravityHome string) Providers {
	guard := egress.NewGuard(provider.MakersEndpoints(), func(ctx context.Context) ([]string, error) {
		settings, err := s.ServerSettings(ctx)
		return settings.AllowedAddresses, err
	})
	return Providers{provider.Manager{Store: s, Vault: secrets, Transport: guard, Guard: guard, AntigravityHome: antigravityHome}, s}
}

// For returns an account's manager, which reads no key from the environment. The empty owner is
// the command line, and gets one that has no credentials.
func (p Providers) For(owner string) provider.Manager {
	manager := p.shared
	manager.Owner = cmp.Or(owner, "nobody")
	return manager
}

// Opener returns what gives a worker the spec of a stored run, with its owner's access. It refuses
// the runs of a disabled account, however they came to be queued.
func (p Providers) Opener(catalog plan.Catalog) func(context.Context, event.Summary) (runner.Spec, error) {
	return func(ctx context.Context, run event.Summary) (runner.Spec, error) {
		if owner, err := p.accounts.Account(ctx, run.Owner); err != nil && !errors.Is(err, store.ErrNotFound) {
			return runner.Spec{}, err
		} else if owner.Disabled {
			return runner.Spec{}, fmt.Errorf("the account %s is disabled", owner.Name)
		}
		return catalog.Resume(ctx, run, func(ctx context.Context, identity event.Identity) (model.Agent, error) {
			return p.Reopen(ctx, run.Owner, identity)
		})
	}
}

// Reopen returns the model of an owner's run.
func (p Providers) Reopen(ctx context.Context, owner string, identity event.Identity) (model.Agent, error) {
	if owner == "" {
		return model.Agent{}, ErrCommandLineModel
	}
	return p.For(owner).Reopen(ctx, identity)
}
