package account

import (
	"context"
	"errors"
	"time"

	"github.com/inquest-eval/inquest/internal/store"
)

const runTokenLifetime = 7 * 24 * time.Hour

// NewRunToken returns the one token of a run of the caller's, and revokes any earlier one. The
// grant has the run's id.
func (s *Service) NewRunToken(ctx context.Context, caller Caller, runID string) (_ Grant, secret string, err error) {
	g, secret := newGrant(caller.ID, store.RunToken, runTokenLifetime)
	g.ID, g.Name = runID, runID
	if err := s.End(ctx, store.GrantFilter{AccountID: caller.ID, ID: runID}); err != nil && !errors.Is(err, store.ErrNotFound) {
		return Grant{}, "", err
	}
	return caller.showGrant(g), secret, s.store.AddGrant(ctx, g, caller.passwordHash)
}

// AuthenticateForRun accepts only that run's token.
func (s *Service) AuthenticateForRun(ctx context.Context, runID, secret string, client Client) (Caller, error) {
	caller, err := s.Authenticate(ctx, store.RunToken, secret, client)
	if err == nil && caller.GrantID != runID {
		return Caller{}, ErrNotSignedIn
	}
	return caller, err
}
