// Package vault encrypts the secrets of a store's credentials, and renews those that rotate.
package vault

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/inquest-eval/inquest/internal/store"
)

var (
	// ErrErased is wrapped by the error for a secret that a reset has taken.
	ErrErased = errors.New("lost its secret when the vault was reset; replace it, or sign in again")
	// ErrOpens refuses a reset that is not needed.
	ErrOpens = errors.New("the vault opens with the present key, so it was not reset; replace or delete single credentials")
)

// A Vault serves all owners, and is safe for concurrent use.
type Vault struct {
	store  store.Vault
	source KeySource

	mu  sync.Mutex
	key key
}

// New returns a vault. Its key is neither read nor made until a secret needs it.
func New(s store.Vault, source KeySource) *Vault {
	source.Secret = strings.TrimSpace(source.Secret)
	return &Vault{store: s, source: source}
}

// Check fails if a secret could not be saved for want of the right key.
func (v *Vault) Check(ctx context.Context) error {
	_, err := v.unlock(ctx)
	return err
}

// Add saves a new credential with its secret.
func (v *Vault) Add(ctx context.Context, c store.Credential, secret []byte) error {
	k, err := v.unlock(ctx)
	if err != nil {
		return err
	}
	c = k.seal(c, secret)
	c.CreatedAt = c.UpdatedAt
	return v.store.AddCredential(ctx, c)
}

// Replace gives a credential another secret, and erases the old one.
func (v *Vault) Replace(ctx context.Context, c store.Credential, secret []byte) error {
	k, err := v.unlock(ctx)
	if err != nil {
		return err
	}
	return v.store.ReplaceSecret(ctx, k.seal(c, secret))
}

// Reveal returns a credential's secret.
func (v *Vault) Reveal(ctx context.Context, c store.Credential) ([]byte, error) {
	if len(c.Sealed) == 0 {
		return nil, fmt.Errorf("credential %s %w", c.Name, ErrErased)
	}
	k, err := v.unlock(ctx)
	if err != nil {
		return nil, err
	}
	if size := k.NonceSize(); len(c.Sealed) > size {
		if secret, err := k.Open(nil, c.Sealed[:size], c.Sealed[size:], binding(c)); err == nil {
			return secret, nil
		}
	}
	return nil, fmt.Errorf("credential %s was altered in the database; delete it and save it again", c.Name)
}

// Reset is the way out when the key is lost. It erases the secrets of all owners, so that the next
// one can be saved under a new key. It refuses a vault that opens.
func (v *Vault) Reset(ctx context.Context) error {
	record, err := v.store.VaultKey(ctx)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	switch err := v.Check(ctx); {
	case err == nil:
		return ErrOpens
	case !errors.Is(err, ErrLocked):
		return err
	}
	return v.store.ResetVault(ctx, record.ID)
}

func (k key) seal(c store.Credential, secret []byte) store.Credential {
	nonce := make([]byte, k.NonceSize())
	_, _ = rand.Read(nonce) // It never fails.
	c.KeyID, c.Sealed, c.UpdatedAt = k.id, k.Seal(nonce, nonce, secret, binding(c)), time.Now()
	return c
}

// binding is authenticated with the secret, so that editing the database cannot hand the secret
// to another owner or endpoint.
func binding(c store.Credential) []byte {
	return fmt.Appendf(nil, "%q %q %q %q", c.ID, c.Owner, c.Kind, c.BaseURL)
}
