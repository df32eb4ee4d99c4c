package server_test

import (
	"net/http"
	"testing"

	"github.com/inquest-eval/inquest/internal/server"
	"github.com/inquest-eval/inquest/internal/server/servertest"
)

func sessionOf(c *servertest.Client) (session server.Session) {
	c.Get("/session").Into(&session)
	return session
}

func TestSetupIsGuardedByItsToken(t *testing.T) {
	s := servertest.NewEmpty(t, func(c *server.Config) { c.SetupToken = "open sesame" })
	c, login := s.Anonymous(), server.Login{Name: "Ada", Password: servertest.Password}
	if got := sessionOf(c); got != (server.Session{SetupNeeded: true, SetupTokenNeeded: true}) {
		t.Errorf("before: %+v", got)
	}
	c.Post("/setup", server.Setup{Login: login}).WantProblem("wrong_setup_token")
	c.Post("/setup", server.Setup{Login: login, SetupToken: "open"}).WantProblem("wrong_setup_token")
	c.Post("/register", login).WantProblem("registration_closed")
	c.Post("/setup", server.Setup{Login: login, SetupToken: "open sesame\n"}).Want(http.StatusCreated)
	if got := sessionOf(c); got.SetupNeeded || got.SetupTokenNeeded || got.Account == nil || !got.Account.IsAdmin() {
		t.Errorf("after: %+v", got)
	}
	login.Name = "Eve"
	s.Anonymous().Post("/setup", server.Setup{Login: login, SetupToken: "open sesame"}).WantProblem("already_set_up")
}

func TestSigningOutEndsTheCookieForGood(t *testing.T) {
	s := servertest.New(t)
	c, thief := s.Anonymous(), s.Anonymous()
	answer := c.Post("/session", server.Login{Name: "ALICE", Password: servertest.Password}).Want(http.StatusOK)
	cookie, err := http.ParseSetCookie(answer.Header.Get("Set-Cookie"))
	if err != nil || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
		t.Fatalf("cookie %v: %v", cookie, err)
	}
	thief.Header.Set("Cookie", cookie.Name+"="+cookie.Value)
	if sessionOf(thief).Account.ID != s.Alice.ID {
		t.Error("the cookie is not Alice's")
	}
	c.Delete("/session").Want(http.StatusNoContent)
	thief.Delete("/session").WantProblem("not_signed_in")
	if sessionOf(s.Alice).Account == nil {
		t.Error("her other sign-in ended too")
	}
}
