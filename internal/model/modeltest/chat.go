// Package modeltest has fake providers. They speak the real wire formats on loopback, and
// reject what a real provider rejects.
package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/model/script"
	"github.com/inquest-eval/inquest/scenario"
)

// A Turn is what a fake answers to one request.
type Turn struct {
	Text string
	// Calls get ids if they have none.
	Calls []event.Call
	// FinishReason follows from Calls if it is empty.
	FinishReason string
	NoUsage      bool
	// Status, if it is set, answers with Text as an error's message.
	Status int
}

// A Request is a Chat Completions request that the fake has found valid.
type Request struct {
	Header http.Header
	Body   gjson.Result
}

// Messages returns the request's messages, oldest first.
func (r Request) Messages() []gjson.Result { return r.Body.Get("messages").Array() }

// A ChatServer is a Chat Completions server for one conversation. As DeepSeek does, it sends
// reasoning with each turn and demands it back.
type ChatServer struct {
	// BaseURL ends in /v1.
	BaseURL string

	tb      testing.TB
	mu      sync.Mutex
	respond func(Request) Turn
	turns   int
}

// NewChatServer starts a server that lasts until the test ends. A request that a real server
// would reject gets a 400 and fails the test.
func NewChatServer(tb testing.TB, respond func(Request) Turn) *ChatServer {
	s := &ChatServer{tb: tb, respond: respond}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", s.complete)
	server := httptest.NewServer(routes)
	tb.Cleanup(server.Close)
	s.BaseURL = server.URL + "/v1"
	return s
}

// Playing answers with an agent's calls. The agent sees only what came over the wire.
func Playing(tb testing.TB, agent scenario.Agent) func(Request) Turn {
	player := script.New(agent)
	tb.Cleanup(player.Close)
	return func(request Request) Turn {
		messages := request.Messages()
		var last scenario.Reply
		for _, message := range slices.Backward(messages) {
			if message.Get("role").Str == "tool" {
				last = model.ParseResult(message.Get("content").Str)
				break
			}
		}
		call, err := player.Next(tb.Context(), messages[1].Get("content").Str, last)
		if err != nil {
			return Turn{Status: http.StatusUnprocessableEntity, Text: err.Error()}
		}
		return Turn{Calls: []event.Call{call}}
	}
}

// InOrder answers with the turns one after another, and then repeats the last.
func InOrder(turns ...Turn) func(Request) Turn {
	return func(Request) Turn {
		next := turns[0]
		if len(turns) > 1 {
			turns = turns[1:]
		}
		return next
	}
}

func (s *ChatServer) complete(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The client has gone.
	}
	request := Request{Header: r.Header, Body: gjson.ParseBytes(body)}
	if err := checkChatRequest(request, s.turns); err != nil {
		s.tb.Errorf("the Chat Completions server rejected a request: %v", err)
		writeError(w, http.StatusBadRequest, err.Error())
		return
	}
	turn := s.respond(request)
	if turn.Status != 0 {
		writeError(w, turn.Status, turn.Text)
		return
	}
	s.turns++
	s.stream(w, turn, request)
}

func writeError(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error":{"message":%s,"type":"invalid_request_error"}}`, quote(message))
}

func reasoningOf(turn int) string { return fmt.Sprintf("Thinking about turn %d.", turn) }

// stream sends each call's arguments in two fragments, and usage in a chunk without choices.
func (s *ChatServer) stream(w http.ResponseWriter, turn Turn, request Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	delta := func(format string, args ...any) {
		fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":{`+format+"},\"finish_reason\":null}]}\n\n", args...)
	}
	fmt.Fprint(w, ": keep-alive\n\n")
	delta(`"role":"assistant","content":null,"reasoning_content":%s`, quote(reasoningOf(s.turns)))
	if turn.Text != "" {
		delta(`"content":%s`, quote(turn.Text))
	}
	reason := "stop"
	for i, call := range turn.Calls {
		reason = "tool_calls"
		arguments := []rune(call.Arguments)
		delta(`"tool_calls":[{"index":%d,"id":%s,"type":"function","function":{"name":%s,"arguments":%s}}]`,
			i, quote(cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", s.turns, i))), quote(call.Tool), quote(string(arguments[:len(arguments)/2])))
		delta(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, i, quote(string(arguments[len(arguments)/2:])))
	}
	fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":{},"finish_reason":%s}]}`+"\n\n", quote(cmp.Or(turn.FinishReason, reason)))
	if !turn.NoUsage && request.Body.Get("stream_options.include_usage").Bool() {
		fmt.Fprintf(w, `data: {"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":20}}`+"\n\n", len(request.Body.Raw)/4)
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return quoted
}
