package compatible

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
)

// The names under which servers take the output limit.
const (
	MaxTokens           = "max_tokens"
	MaxCompletionTokens = "max_completion_tokens"
)

type wireRequest struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Temperature         *float64   `json:"temperature,omitempty"`
	MaxTokens           *int64     `json:"max_tokens,omitempty"`
	MaxCompletionTokens *int64     `json:"max_completion_tokens,omitempty"`
	Tools               []wireTool `json:"tools,omitempty"`
}

type wireTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

type wireMessage struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}

// A history is the start of every later request, kept so that each message is encoded once.
type history struct {
	encoded  []byte
	messages int
}

func (m *Model) encode(conversation *model.Conversation) ([]byte, error) {
	h := &m.history
	if h.encoded == nil {
		opening, err := m.opening(conversation)
		if err != nil {
			return nil, err
		}
		h.encoded = opening
	}
	for _, message := range joinNotices(conversation.Messages[h.messages:]) {
		encoded, err := encodeMessage(message)
		if err != nil {
			return nil, err
		}
		h.encoded = append(append(h.encoded, ','), encoded...)
	}
	h.messages = len(conversation.Messages)
	return slices.Concat(h.encoded, []byte("]}")), nil
}

// opening returns a request up to and including the task, with its list of messages left open.
func (m *Model) opening(conversation *model.Conversation) ([]byte, error) {
	request := wireRequest{Model: m.config.Model, Stream: true, Temperature: m.config.Temperature}
	request.StreamOptions.IncludeUsage = true
	if m.config.OutputLimitField == MaxCompletionTokens {
		request.MaxCompletionTokens = m.config.MaxOutputTokens
	} else {
		request.MaxTokens = m.config.MaxOutputTokens
	}
	for _, tool := range conversation.Tools {
		wire := wireTool{Type: "function"}
		wire.Function.Name, wire.Function.Description, wire.Function.Parameters = tool.Name, tool.Description, tool.Schema
		request.Tools = append(request.Tools, wire)
	}
	encoded, err := json.Marshal(struct {
		wireRequest
		Messages []wireMessage `json:"messages"`
	}{request, []wireMessage{{Role: "system", Content: conversation.Briefing}, {Role: "user", Content: conversation.Task}}})
	if err != nil {
		return nil, err
	}
	return encoded[:len(encoded)-len("]}")], nil
}

// joinNotices spares chat templates two user messages in a row, which some reject.
func joinNotices(messages []model.Message) []model.Message {
	var joined []model.Message
	for _, message := range messages {
		if last := len(joined) - 1; last >= 0 && message.Role == model.Notice && joined[last].Role == model.Notice {
			joined[last].Text += "\n\n" + message.Text
		} else {
			joined = append(joined, message)
		}
	}
	return joined
}

func encodeMessage(message model.Message) ([]byte, error) {
	switch message.Role {
	case model.Assistant:
		return replayed(message)
	case model.Result:
		return json.Marshal(wireMessage{Role: "tool", Content: message.Text, ToolCallID: message.CallID})
	default:
		return json.Marshal(wireMessage{Role: "user", Content: message.Text})
	}
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// replayed returns a turn as the provider sent it, reasoning and unknown fields included,
// changing only what a server would reject.
func replayed(message model.Message) ([]byte, error) {
	turn := edited{json: message.Native}
	turn.set("role", "assistant")
	if len(message.Calls) == 0 {
		turn.delete("tool_calls")
		turn.set("content", cmp.Or(message.Text, "(no reply)"))
	}
	for i, call := range message.Calls {
		at := fmt.Sprintf("tool_calls.%d.", i)
		turn.set(at+"id", call.ID)
		turn.set(at+"type", "function")
		turn.set(at+"function.arguments", replayedArguments(call))
		if !toolName.MatchString(call.Tool) {
			turn.set(at+"function.name", "invalid_tool_name")
		}
	}
	return turn.json, turn.err
}

// replayedArguments leaves broken JSON out of the history, since servers parse it again for
// their chat templates. The call's result quotes it instead.
func replayedArguments(call event.Call) string {
	if gjson.Valid(call.Arguments) && gjson.Parse(call.Arguments).IsObject() {
		return call.Arguments
	}
	return "{}"
}

// edited is a JSON document under change, with what went wrong so far.
type edited struct {
	json []byte
	err  error
}

func (e *edited) keep(changed []byte, err error) {
	e.json, e.err = changed, errors.Join(e.err, err)
}

func (e *edited) set(path, value string) { e.keep(sjson.SetBytes(e.json, path, value)) }

func (e *edited) delete(path string) { e.keep(sjson.DeleteBytes(e.json, path)) }
