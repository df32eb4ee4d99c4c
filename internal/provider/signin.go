package provider

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/inquest-eval/inquest/internal/codexauth"
)

// ImportWarning goes with every import of an auth.json.
const ImportWarning = "The Codex CLI's own copy of this sign-in may stop working: a refresh token is good only once, " +
	"so whichever of the two programs refreshes first can sign the other out. Sign the Codex CLI in again, so that each has its own."

// A CodexSlot is a [Slot] for a Codex sign-in, whose protocol it need not name.
type CodexSlot struct {
	Slot
	// AuthURL is the issuer of its tokens, by default OpenAI's.
	AuthURL string `json:"auth_url"`
}

// A CodexSignIn is one that has begun. It can be kept as JSON, and polled by any process.
type CodexSignIn struct {
	Slot   CodexSlot        `json:"slot"`
	Device codexauth.Device `json:"device"`
}

func (m Manager) codexClient(slot CodexSlot) (codexauth.Client, error) {
	issuer, err := cleanURL(FieldAuthURL, slot.AuthURL)
	return codexauth.Client{Issuer: cmp.Or(issuer, codexauth.DefaultIssuer), Transport: m.Transport}, err
}

// BeginCodex starts a device sign-in. Show the user the device's URL and code, and then poll.
func (m Manager) BeginCodex(ctx context.Context, slot CodexSlot) (CodexSignIn, error) {
	slot.Protocol = Codex
	client, err := m.codexClient(slot)
	if err != nil {
		return CodexSignIn{}, err
	}
	if _, _, err := m.place(ctx, slot.Slot); err != nil {
		return CodexSignIn{}, err
	}
	device, err := client.Begin(ctx)
	return CodexSignIn{Slot: slot, Device: device}, remote(err)
}

// PollCodex asks once whether the user has approved, and if so saves the credential. After
// [codexauth.ErrPending] or a transient error, call it again when the device's interval has passed.
func (m Manager) PollCodex(ctx context.Context, signIn CodexSignIn) (Credential, error) {
	client, err := m.codexClient(signIn.Slot)
	if err != nil {
		return Credential{}, err
	}
	tokens, err := client.Poll(ctx, signIn.Device)
	if err != nil {
		return Credential{}, remote(err)
	}
	return m.saveCodex(ctx, signIn.Slot, codexSecret{Issuer: client.Issuer, Tokens: tokens})
}

// ImportCodex saves the sign-in of a Codex CLI's auth.json. Show [ImportWarning] with it.
func (m Manager) ImportCodex(ctx context.Context, slot CodexSlot, file []byte) (Credential, error) {
	client, urlErr := m.codexClient(slot)
	text, textErr := DecodeText("the auth.json", file)
	if err := cmp.Or(urlErr, textErr); err != nil {
		return Credential{}, err
	}
	tokens, err := codexauth.ParseAuthFile(text)
	if err != nil {
		return Credential{}, invalid("the auth.json cannot be imported: %v", err)
	}
	return m.saveCodex(ctx, slot, codexSecret{Issuer: client.Issuer, Tokens: tokens})
}

func (m Manager) saveCodex(ctx context.Context, slot CodexSlot, secret codexSecret) (Credential, error) {
	text, err := json.Marshal(secret)
	if err != nil {
		return Credential{}, err
	}
	slot.Protocol = Codex
	return m.save(ctx, slot.Slot, text)
}
