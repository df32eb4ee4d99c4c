package server

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/inquest-eval/inquest/internal/account"
	"github.com/inquest-eval/inquest/internal/store"
)

type (
	callerKey struct{}
	clientKey struct{}
)

// callerOf returns who made the request. On a public route, that may be the zero caller.
func callerOf(ctx context.Context) account.Caller {
	caller, _ := ctx.Value(callerKey{}).(account.Caller)
	return caller
}

func clientOf(ctx context.Context) account.Client {
	client, _ := ctx.Value(clientKey{}).(account.Client)
	return client
}

// admit lets a request through to a route with this access, or answers it.
func (s *Server) admit(access Access, w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	client := account.Client{Address: s.clientAddress(r), UserAgent: r.UserAgent()}
	caller, err := s.authorize(access, r, client)
	if err != nil {
		s.writeProblem(w, r, err)
		return
	}
	ctx := context.WithValue(context.WithValue(r.Context(), clientKey{}, client), callerKey{}, caller)
	// A change is not broken off halfway, and only a GET can be a stream.
	if r.Method == http.MethodGet && access != Public {
		var cancel context.CancelFunc
		ctx, cancel = s.accounts.Watch(ctx, caller)
		defer cancel()
		defer context.AfterFunc(s.closing, cancel)()
	}
	next(w, r.WithContext(ctx))
}

func (s *Server) authorize(access Access, r *http.Request, client account.Client) (account.Caller, error) {
	kind, secret := s.presented(r)
	// A browser adds no token by itself. A public route needs none, so there a token proves nothing.
	if kind != store.APIToken || access == Public {
		if err := s.origins.Check(r); err != nil {
			return account.Caller{}, refuse(codeCrossOrigin, "a page of another origin may not make this request; "+
				"behind a proxy, give the server its public origin with --origin")
		}
	}
	if access == RunToken {
		return s.accounts.AuthenticateForRun(r.Context(), r.PathValue("run"), secret, client)
	}
	caller, err := s.accounts.Authenticate(r.Context(), kind, secret, client)
	switch {
	case access == Public && errors.Is(err, account.ErrNotSignedIn):
		return account.Caller{}, nil
	case access == Public || err != nil:
		return caller, err
	case access == User || access == Admin && caller.IsAdmin():
		return caller, nil
	}
	return account.Caller{}, refuse(codeForbidden, "only an administrator may do this")
}

// presented returns a request's bearer token, or else its cookie.
func (s *Server) presented(r *http.Request) (store.GrantKind, string) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return store.APIToken, strings.TrimSpace(token)
	}
	if cookie, err := r.Cookie(s.cookieName()); err == nil {
		return store.SignIn, cookie.Value
	}
	return store.SignIn, ""
}

const cookieName = "inquest_session"

// cookieName has the prefix by which a browser lets no other host set the cookie, where it can.
func (s *Server) cookieName() string {
	if s.config.SecureCookies {
		return "__Host-" + cookieName
	}
	return cookieName
}

// cookie returns one that holds a sign-in's secret, or removes it if that is empty.
func (s *Server) cookie(secret string) http.Cookie {
	seconds := int(account.SignInLifetime.Seconds())
	if secret == "" {
		seconds = -1
	}
	return http.Cookie{
		Name: s.cookieName(), Value: secret, Path: "/", MaxAge: seconds,
		HttpOnly: true, Secure: s.config.SecureCookies, SameSite: http.SameSiteLaxMode,
	}
}
