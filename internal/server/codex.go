package server

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/inquest-eval/inquest/internal/codexauth"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/provider"
)

// A CodexSlot says where a Codex sign-in is saved.
type CodexSlot struct {
	Name    string `json:"name"`
	Replace bool   `json:"replace,omitempty" doc:"Take the place of the Codex credential of this name."`
	BaseURL string `json:"base_url,omitempty"`
	AuthURL string `json:"auth_url,omitempty" doc:"The issuer of its tokens; by default OpenAI's."`
}

func (c CodexSlot) slot() provider.CodexSlot {
	return provider.CodexSlot{Slot: provider.Slot{Name: c.Name, BaseURL: c.BaseURL, Replace: c.Replace}, AuthURL: c.AuthURL}
}

// A CodexImport brings in the sign-in of a Codex CLI.
type CodexImport struct {
	CodexSlot
	AuthJSON string `json:"auth_json" writeOnly:"true" doc:"The text of the Codex CLI's auth.json."`
}

// A CodexImported is saved, with a warning to show.
type CodexImported struct {
	Credential provider.Credential `json:"credential"`
	Warning    string              `json:"warning"`
}

// A CodexSignIn waits for its user to enter the code at the URL.
type CodexSignIn struct {
	ID              string               `json:"id"`
	UserCode        string               `json:"user_code"`
	URL             string               `json:"url"`
	IntervalSeconds int                  `json:"interval_seconds" doc:"How often to poll."`
	ExpiresAt       time.Time            `json:"expires_at"`
	Credential      *provider.Credential `json:"credential" doc:"Null until the code is approved."`
}

// A codexFlow is an account's latest sign-in. It stays in memory, since whoever knows its device's
// id can collect the tokens.
type codexFlow struct {
	id     string
	signIn provider.CodexSignIn

	mu         sync.Mutex
	askedAt    time.Time
	credential *provider.Credential
}

func (f *codexFlow) show() CodexSignIn {
	device := f.signIn.Device
	return CodexSignIn{f.id, device.UserCode, device.URL, device.IntervalSeconds, device.ExpiresAt, f.credential}
}

type codexPath struct {
	ID string `path:"codex_sign_in"`
}

func (s *Server) addCodexRoutes() {
	register(s, User, creation("POST /codex/sign-ins", "beginCodexSignIn", "Begin a Codex device sign-in, in place of the caller's last"), s.beginCodex)
	register(s, User, operation("POST /codex/sign-ins/{codex_sign_in}/poll", "pollCodexSignIn", "Ask whether the code was approved, and if so save the credential"), s.pollCodex)
	register(s, User, creation("POST /codex/import", "importCodex", "Save the sign-in of a Codex CLI's auth.json"),
		func(ctx context.Context, in *struct{ Body CodexImport }) (*reply[CodexImported], error) {
			saved, err := s.manager(ctx).ImportCodex(ctx, in.Body.slot(), []byte(in.Body.AuthJSON))
			return replyWith(CodexImported{Credential: saved, Warning: provider.ImportWarning}, err)
		})
}

func (s *Server) beginCodex(ctx context.Context, in *struct{ Body CodexSlot }) (*reply[CodexSignIn], error) {
	signIn, err := s.manager(ctx).BeginCodex(ctx, in.Body.slot())
	if err != nil {
		return nil, err
	}
	flow := &codexFlow{id: rand.Text(), signIn: signIn}
	shown := flow.show()
	s.codexFlows.Store(callerOf(ctx).ID, flow)
	return replyWith(shown, nil)
}

func (s *Server) pollCodex(ctx context.Context, in *codexPath) (*reply[CodexSignIn], error) {
	latest, _ := s.codexFlows.Load(callerOf(ctx).ID)
	flow, begun := latest.(*codexFlow)
	if !begun || flow.id != in.ID {
		return nil, refuse(codeNotFound, "that sign-in was not found; begin again")
	}
	flow.mu.Lock()
	defer flow.mu.Unlock()
	// The issuer is not asked much more often than it wants, whatever the client does.
	if flow.credential != nil || time.Since(flow.askedAt) < time.Duration(flow.signIn.Device.IntervalSeconds)*time.Second/2 {
		return replyWith(flow.show(), nil)
	}
	flow.askedAt = time.Now()
	saved, err := s.manager(ctx).PollCodex(context.WithoutCancel(ctx), flow.signIn) // The tokens come only once.
	switch {
	case err == nil:
		flow.credential = &saved
	case !errors.Is(err, codexauth.ErrPending) && model.KindOf(err) != event.FailureTransient:
		return nil, err
	}
	return replyWith(flow.show(), nil)
}
