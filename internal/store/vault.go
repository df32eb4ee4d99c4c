package store

import (
	"context"
	"errors"
	"time"

	"github.com/inquest-eval/inquest/internal/event"
)

var (
	// ErrNameTaken is wrapped by the error for a name that its owner already uses.
	ErrNameTaken = errors.New("the name is taken")
	// ErrInUse is wrapped by the error for deleting what a profile or an unfinished run needs.
	ErrInUse = errors.New("it is in use")
	// ErrStale is wrapped by the error for a write that another process got ahead of.
	ErrStale = errors.New("another process has changed it")
)

// A Vault is the part of a store that keeps credentials and profiles. It never sees a secret in
// the clear. A ref is an id or a name. What a method erases is left in none of SQLite's files;
// PostgreSQL only frees its space.
type Vault interface {
	// VaultKey returns the record of the one key that all secrets are sealed with.
	VaultKey(ctx context.Context) (VaultKey, error)
	// InitVault records a key, unless there is one.
	InitVault(ctx context.Context, key VaultKey) error
	// ResetVault erases a key's record and every secret sealed with it. The credentials stay.
	ResetVault(ctx context.Context, keyID string) error

	// Credentials returns an owner's credentials by name.
	Credentials(ctx context.Context, owner string) ([]Credential, error)
	Credential(ctx context.Context, owner, ref string) (Credential, error)
	// AddCredential and ReplaceSecret refuse a secret sealed with any key but the recorded one.
	AddCredential(ctx context.Context, c Credential) error
	// ReplaceSecret stores KeyID, Sealed and UpdatedAt as the next revision, and erases the old secret.
	ReplaceSecret(ctx context.Context, c Credential) error
	// LeaseSecret reserves the right to renew c's revision. It gives [ErrStale] if there is a later
	// revision, or a lease that has not run out.
	LeaseSecret(ctx context.Context, c Credential, now, until time.Time) error
	// ReleaseSecret gives up the lease that runs until the given time.
	ReleaseSecret(ctx context.Context, c Credential, until time.Time) error
	// RenewSecret stores Sealed and UpdatedAt as the revision after c's, and ends the lease.
	// It gives [ErrStale] if there is one already.
	RenewSecret(ctx context.Context, c Credential) error
	// DeleteCredential erases a credential, unless a profile or an unfinished run uses it.
	DeleteCredential(ctx context.Context, owner, id string) error

	// Profiles returns an owner's profiles by name, archived ones among them.
	Profiles(ctx context.Context, owner string) ([]Profile, error)
	// Profile and UpdateProfile do not find an archived profile.
	Profile(ctx context.Context, owner, ref string) (Profile, error)
	AddProfile(ctx context.Context, p Profile) error
	UpdateProfile(ctx context.Context, p Profile) error
	// ArchiveProfile frees a profile's name and credential, and erases its variable, endpoint and
	// parameters, unless an unfinished run plays or is judged with it.
	ArchiveProfile(ctx context.Context, owner, id string, at time.Time) error
}

// A VaultKey lets a key be derived and recognised, and does not give it away.
type VaultKey struct {
	ID   string
	Salt []byte
}

// A Credential is a sealed secret, and the one endpoint that it is meant for.
type Credential struct {
	ID string
	// Owner is empty for the command line's user.
	Owner   string
	Name    string
	Kind    string
	BaseURL string
	// KeyID and Sealed are empty after the vault was reset.
	KeyID                string
	Sealed               []byte
	Revision             int64
	CreatedAt, UpdatedAt time.Time
}

// A Profile is a named model with its endpoint, its parameters and the source of its key.
type Profile struct {
	ID, Owner, Name      string
	Protocol, Model      string
	CredentialID         string
	KeyVariable          string
	Inference            event.Inference
	Archived             bool
	CreatedAt, UpdatedAt time.Time
}
