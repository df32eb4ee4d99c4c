package servertest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"testing"

	"github.com/inquest-eval/inquest/internal/account"
	"github.com/inquest-eval/inquest/internal/server"
)

// A Client keeps cookies as a browser does. Its paths follow /api/v1, and a body is []byte or else
// is sent as JSON.
type Client struct {
	account.Account
	// HTTP sends what the methods cannot.
	HTTP *http.Client
	// Header goes with every request.
	Header http.Header

	tb  testing.TB
	url string
}

// Anonymous returns a client that is not signed in.
func (s *Server) Anonymous() *Client {
	jar, _ := cookiejar.New(nil) // It never fails.
	return &Client{HTTP: &http.Client{Jar: jar}, Header: http.Header{}, tb: s.tb, url: s.URL + server.Prefix}
}

// Bearing returns a client that has only a token.
func (s *Server) Bearing(token string) *Client {
	c := s.Anonymous()
	c.Header.Set("Authorization", "Bearer "+token)
	return c
}

// In returns the client for use in a subtest.
func (c *Client) In(tb testing.TB) *Client {
	inner := *c
	inner.tb, inner.Header = tb, c.Header.Clone()
	return &inner
}

// Get reads the whole answer.
func (c *Client) Get(path string) *Response { return c.Do(http.MethodGet, path, nil) }

// Post reads the whole answer.
func (c *Client) Post(path string, body any) *Response { return c.Do(http.MethodPost, path, body) }

// Delete reads the whole answer.
func (c *Client) Delete(path string) *Response { return c.Do(http.MethodDelete, path, nil) }

// Do reads the whole answer.
func (c *Client) Do(method, path string, body any) *Response {
	c.tb.Helper()
	response := c.Open(method, path, body)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		c.tb.Fatalf("%s %s: %v", method, path, err)
	}
	return &Response{Status: response.StatusCode, Header: response.Header, Body: content, tb: c.tb, request: method + " " + path}
}

// Open leaves the answer's body for the caller to read and close.
func (c *Client) Open(method, path string, body any) *http.Response {
	c.tb.Helper()
	content, isRaw := body.([]byte)
	if !isRaw && body != nil {
		var err error
		if content, err = json.Marshal(body); err != nil {
			c.tb.Fatal(err)
		}
	}
	request, err := http.NewRequestWithContext(c.tb.Context(), method, c.url+path, bytes.NewReader(content))
	if err != nil {
		c.tb.Fatal(err)
	}
	request.Header, request.Host = c.Header.Clone(), c.Header.Get("Host")
	if body != nil && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		c.tb.Fatal(err)
	}
	return response
}

// A Response is a whole answer.
type Response struct {
	Status int
	Header http.Header
	Body   []byte

	tb      testing.TB
	request string
}

// Want stops the test on another status.
func (r *Response) Want(status int) *Response {
	r.tb.Helper()
	if r.Status != status {
		r.tb.Fatalf("%.200s: got %d, want %d: %.500s", r.request, r.Status, status, r.Body)
	}
	return r
}

// Into decodes a success, and stops the test on anything else.
func (r *Response) Into(value any) {
	r.tb.Helper()
	if err := json.Unmarshal(r.Body, value); err != nil || r.Status/100 != 2 {
		r.tb.Fatalf("%.200s: got %d (%v): %.500s", r.request, r.Status, err, r.Body)
	}
}

// WantProblem stops the test unless the answer is a problem with this code.
func (r *Response) WantProblem(code server.Code) server.Problem {
	r.tb.Helper()
	var problem server.Problem
	if json.Unmarshal(r.Body, &problem) != nil || problem.Code != code || problem.Status != r.Status || r.Header.Get("Content-Type") != "application/problem+json" {
		r.tb.Fatalf("%.200s: got %d, want the problem %s: %.500s", r.request, r.Status, code, r.Body)
	}
	return problem
}
