package compatible

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
)

// A completion is a whole response, streamed or not.
type completion struct {
	message, usage gjson.Result
	finishReason   string
}

// readWhole serves the servers that ignore a request to stream.
func readWhole(body []byte) (completion, error) {
	response := gjson.ParseBytes(body)
	if err := embeddedError(response); err != nil {
		return completion{}, err
	}
	choice := response.Get("choices.0")
	switch {
	case !response.IsObject():
		return completion{}, fmt.Errorf("the server's answer is not a chat completion; check --base-url, which usually ends in /v1. It began: %s", brief(string(body)))
	case !gjson.ValidBytes(body) || !choice.Get("message").IsObject():
		return completion{}, transient("the provider's answer holds no message: %s", brief(string(body)))
	}
	return completion{message: choice.Get("message"), usage: response.Get("usage"), finishReason: choice.Get("finish_reason").String()}, nil
}

func (c completion) reply(conversation *model.Conversation) (model.Reply, error) {
	switch c.finishReason {
	case "content_filter":
		return model.Reply{}, errors.New("the provider's content filter withheld the reply")
	case "error", "abort", "insufficient_system_resource":
		return model.Reply{}, transient("the provider broke off the reply (%s)", c.finishReason)
	}
	reply := model.Reply{
		Text:      text(c.message.Get("content")) + c.message.Get("refusal").String(),
		Truncated: c.finishReason == "length" || c.finishReason == "model_length",
		Native:    []byte(strings.ToValidUTF8(c.message.Raw, "\uFFFD")),
		Tokens: event.Tokens{
			Input:     count(c.usage, "prompt_tokens"),
			Cached:    count(c.usage, "prompt_tokens_details.cached_tokens", "prompt_cache_hit_tokens"),
			Output:    count(c.usage, "completion_tokens"),
			Reasoning: count(c.usage, "completion_tokens_details.reasoning_tokens"),
		},
	}
	calls := c.message.Get("tool_calls")
	if !calls.IsArray() {
		return reply, nil
	}
	ids := usedIDs(conversation)
	for _, call := range calls.Array() {
		if !call.IsObject() {
			return model.Reply{}, transient("the provider sent a tool call that is not an object: %s", brief(call.Raw))
		}
		reply.Calls = append(reply.Calls, event.Call{
			ID:   ids.claim(call.Get("id").String()),
			Tool: call.Get("function.name").String(),
			// For the servers that send an object in place of a string, this is its raw JSON.
			Arguments: call.Get("function.arguments").String(),
		})
	}
	return reply, nil
}

// text returns a message's content, which is a string or a list of parts.
func text(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var joined strings.Builder
	for _, part := range content.Array() {
		joined.WriteString(part.Get("text").String())
	}
	return joined.String()
}

// count returns the first of the fields that holds a count, or nil for unknown.
func count(usage gjson.Result, paths ...string) *int64 {
	for _, path := range paths {
		if field := usage.Get(path); field.Type == gjson.Number && field.Int() >= 0 {
			return new(field.Int())
		}
	}
	return nil
}

type callIDs map[string]bool

func usedIDs(conversation *model.Conversation) callIDs {
	used := callIDs{}
	for _, message := range conversation.Messages {
		for _, call := range message.Calls {
			used[call.ID] = true
		}
	}
	return used
}

// claim returns the provider's id unless that is missing or taken. A replacement has nine
// letters and digits, which is what Mistral's templates demand.
func (used callIDs) claim(id string) string {
	for id == "" || used[id] {
		id = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, id, len(used))))[:9]
	}
	used[id] = true
	return id
}
