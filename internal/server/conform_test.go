package server_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/replay/replaytest"
	"github.com/inquest-eval/inquest/internal/server"
	"github.com/inquest-eval/inquest/internal/server/servertest"
)

// documented compiles the schema at a pointer into the OpenAPI document.
var documented = sync.OnceValue(func() func(pointer string) (*jsonschema.Schema, error) {
	var mu sync.Mutex
	compiler := jsonschema.NewCompiler()
	text, err := server.OpenAPI("test")
	var document any
	if err == nil {
		document, err = jsonschema.UnmarshalJSON(bytes.NewReader(text))
	}
	if err == nil {
		err = compiler.AddResource("urn:inquest:openapi", document)
	}
	if err != nil {
		panic(err)
	}
	return func(pointer string) (*jsonschema.Schema, error) {
		mu.Lock()
		defer mu.Unlock()
		return compiler.Compile("urn:inquest:openapi#" + pointer)
	}
})

func checkAgainst(tb testing.TB, pointer string, body []byte) {
	tb.Helper()
	schema, err := documented()(pointer)
	var value any
	if err == nil {
		value, err = jsonschema.UnmarshalJSON(bytes.NewReader(body))
	}
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		tb.Errorf("the answer does not fit %s: %.2000v", pointer, err)
	}
}

// A conformer holds each JSON answer against its operation's schema.
type conformer struct {
	tb     testing.TB
	routes *http.ServeMux
}

func (c conformer) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || !strings.HasSuffix(response.Header.Get("Content-Type"), "json") || response.Header.Get("Content-Disposition") != "" {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	pointer := "/components/schemas/Problem"
	if response.StatusCode < http.StatusBadRequest {
		_, pattern := c.routes.Handler(request)
		method, path, _ := strings.Cut(pattern, " ")
		path = strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace(path)
		pointer = fmt.Sprintf("/paths/%s/%s/responses/%d/content/application~1json/schema", path, strings.ToLower(method), response.StatusCode)
	}
	checkAgainst(c.tb, pointer, body)
	read := *response
	read.Body = io.NopCloser(bytes.NewReader(body))
	return &read, err
}

// conforming returns a server whose clients fail the test on an answer that the document does not allow.
func conforming(tb testing.TB, options ...servertest.Option) *servertest.Server {
	tb.Helper()
	s, routes := servertest.New(tb, options...), http.NewServeMux()
	for _, route := range s.Routes() {
		if route.Operation != nil {
			routes.Handle(route.Method+" "+route.Path, http.NotFoundHandler())
		}
	}
	for _, c := range []*servertest.Client{s.Admin, s.Alice, s.Bob} {
		c.HTTP.Transport = conformer{tb, routes}
	}
	return s
}

func fetch[T any](c *servertest.Client, path string) (value T) {
	c.Get(path).Into(&value)
	return value
}

func post[T any](c *servertest.Client, path string, body any) (value T) {
	c.Post(path, body).Into(&value)
	return value
}

// stored flushes a made-up run, and returns its path.
func stored(tb testing.TB, s *servertest.Server, run *replaytest.Run) string {
	tb.Helper()
	summary, err := run.Flush(tb.Context(), s.Store)
	if err != nil {
		tb.Fatal(err)
	}
	return "/runs/" + summary.RunID
}

func labelled(label string) func(*event.RunStarted) {
	return func(started *event.RunStarted) { started.Label = label }
}

// A message is one server-sent event.
type message struct{ id, name, data string }

type eventStream struct {
	tb    testing.TB
	lines *bufio.Scanner
}

func openStream(tb testing.TB, c *servertest.Client, path string) eventStream {
	tb.Helper()
	response := c.Open(http.MethodGet, path, nil) //nolint:bodyclose // The test's end does.
	tb.Cleanup(func() { _ = response.Body.Close() })
	if response.Header.Get("Content-Type") != "text/event-stream" {
		tb.Fatalf("%s: got %s", path, response.Status)
	}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, 1<<20)
	return eventStream{tb, lines}
}

// next returns the zero message once the stream has closed.
func (s eventStream) next() (m message) {
	for s.lines.Scan() {
		switch field, value, _ := strings.Cut(s.lines.Text(), ": "); field {
		case "id":
			m.id = value
		case "event":
			m.name = value
		case "data":
			m.data = value
			return m
		}
	}
	return message{}
}

// until reads on to a description of the run that matches, and checks each description's schema.
func (s eventStream) until(matches func(server.RunDetail) bool) (run server.RunDetail) {
	s.tb.Helper()
	for m := s.next(); m.name != ""; m = s.next() {
		if m.name == "run" {
			checkAgainst(s.tb, "/components/schemas/RunDetail", []byte(m.data))
			if run = (server.RunDetail{}); json.Unmarshal([]byte(m.data), &run) == nil && matches(run) {
				return run
			}
		}
	}
	s.tb.Fatalf("the stream closed on a run that is %s: %s", run.Status, run.Reason)
	return run
}

func awaitEnd(tb testing.TB, c *servertest.Client, path string) server.RunDetail {
	tb.Helper()
	return openStream(tb, c, path+"/stream").until(func(run server.RunDetail) bool { return run.Status == server.Ended })
}

func same[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
