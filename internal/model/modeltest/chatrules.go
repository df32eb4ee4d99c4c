package modeltest

import (
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

var functionName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// checkChatRequest applies the rules of the strictest servers together.
func checkChatRequest(request Request, turnsGiven int) error {
	body := request.Body
	switch {
	case request.Header.Get("Content-Type") != "application/json" || !gjson.Valid(body.Raw) || !utf8.ValidString(body.Raw):
		return errors.New("the body is not JSON in UTF-8")
	case body.Get("model").Str == "":
		return errors.New("model is required")
	case !body.Get("stream").Bool():
		return errors.New("this server only streams")
	case body.Get("messages.0.role").Str != "system" || body.Get("messages.1.role").Str != "user":
		return errors.New("messages must start with system and user")
	}
	for _, tool := range body.Get("tools").Array() {
		function := tool.Get("function")
		if tool.Get("type").Str != "function" || !functionName.MatchString(function.Get("name").Str) || function.Get("parameters.type").Str != "object" {
			return fmt.Errorf("invalid tool: %s", tool.Raw)
		}
	}
	order := messageOrder{last: "system", ids: map[string]bool{}}
	for i, message := range request.Messages()[1:] {
		if err := order.next(message); err != nil {
			return fmt.Errorf("messages[%d]: %w", i+1, err)
		}
	}
	switch {
	case len(order.unanswered) > 0 || order.last == "assistant":
		return errors.New("the last assistant message is not answered")
	case order.turns != turnsGiven:
		return fmt.Errorf("the history holds %d assistant messages, and the server gave %d", order.turns, turnsGiven)
	}
	return nil
}

type messageOrder struct {
	last       string
	turns      int
	ids        map[string]bool
	unanswered []string
}

func (o *messageOrder) next(message gjson.Result) error {
	role, last := message.Get("role").Str, o.last
	o.last = role
	switch {
	case role != "assistant" && message.Get("content").Str == "":
		return errors.New("content must be a string that is not empty")
	case role == "tool":
		if len(o.unanswered) == 0 || message.Get("tool_call_id").Str != o.unanswered[0] {
			return errors.New("a tool message must answer the next open call")
		}
		o.unanswered = o.unanswered[1:]
		return nil
	case len(o.unanswered) > 0:
		return fmt.Errorf("the call %s is not answered", o.unanswered[0])
	case role == last || role != "user" && role != "assistant":
		return fmt.Errorf("a %s message cannot follow a %s message", role, last)
	case role == "assistant":
		return o.assistant(message)
	}
	return nil
}

func (o *messageOrder) assistant(message gjson.Result) error {
	o.turns++
	calls := message.Get("tool_calls")
	switch {
	case message.Get("reasoning_content").Str != reasoningOf(o.turns):
		return errors.New("reasoning_content must be passed back")
	case len(calls.Array()) == 0 && (calls.Exists() || message.Get("content").Str == ""):
		return errors.New("an assistant message needs content or at least one call")
	}
	for _, call := range calls.Array() {
		id, arguments := call.Get("id").Str, call.Get("function.arguments").Str
		switch {
		case id == "" || o.ids[id]:
			return fmt.Errorf("the call id %q is empty or repeated", id)
		case call.Get("type").Str != "function" || !functionName.MatchString(call.Get("function.name").Str):
			return fmt.Errorf("invalid call: %s", call.Raw)
		case !gjson.Valid(arguments) || !gjson.Parse(arguments).IsObject():
			return errors.New("arguments must be a string that holds a JSON object")
		}
		o.ids[id], o.unanswered = true, append(o.unanswered, id)
	}
	return nil
}
