package provider

import (
	"context"

	"github.com/inquest-eval/inquest/internal/codexauth"
)

// MakersEndpoints returns the default endpoints, but for those that are the user's own machine.
func MakersEndpoints() []string {
	endpoints := []string{codexauth.DefaultIssuer}
	for _, p := range Protocols() {
		if p.BaseURL != "" && !p.SelfHosted {
			endpoints = append(endpoints, p.BaseURL)
		}
	}
	return endpoints
}

// checkReach refuses an endpoint that the owner may not reach. For a CLI it is the only check.
func (m Manager) checkReach(ctx context.Context, p Protocol, endpoint string) error {
	switch {
	case m.Guard == nil || endpoint == "":
		return nil
	case p.Program != "":
		return m.Guard.CheckListed(ctx, p.Program, endpoint)
	}
	return m.Guard.Check(ctx, endpoint)
}
