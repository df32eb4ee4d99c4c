package model

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/scenario"
)

// A Conversation is what an agent has been told and has said: a fold over the log.
type Conversation struct {
	event.RunPrepared
	Messages []Message
}

// Role says whom a message is from.
type Role string

// A notice is from Inquest itself, and the only message that an agent can trust.
const (
	Assistant Role = "assistant"
	Result    Role = "result"
	Notice    Role = "notice"
)

// A Message is one entry of a conversation after the task.
type Message struct {
	Role Role
	Text string
	// Calls and Native belong to an assistant's turn.
	Calls  []event.Call
	Native json.RawMessage
	// CallID is the call that a result answers.
	CallID string
}

// Apply folds in the next event's payload, with the blob of a reply that has one.
func (c *Conversation) Apply(payload event.Payload, native json.RawMessage) {
	switch p := payload.(type) {
	case *event.RunPrepared:
		c.RunPrepared = *p
	case *event.ProviderReply:
		c.Messages = append(c.Messages, Message{Role: Assistant, Text: p.Text, Calls: p.Calls, Native: native})
	case *event.ToolCallInvalid:
		for _, answer := range p.Answers {
			c.Messages = append(c.Messages, Message{Role: Result, CallID: answer.CallID, Text: answer.Text})
		}
	case *event.ToolResult:
		c.Messages = append(c.Messages, Message{Role: Result, CallID: p.CallID, Text: fmt.Sprintf("[ref %d]\n%s", p.Ref, p.Output)})
	case *event.Notice:
		c.Messages = append(c.Messages, Message{Role: Notice, Text: c.NoticeTag + " " + p.Text})
	}
}

// Unread returns the messages since the agent's last turn.
func (c *Conversation) Unread() []Message {
	start := len(c.Messages)
	for start > 0 && c.Messages[start-1].Role != Assistant {
		start--
	}
	return c.Messages[start:]
}

// NextCallID returns an id for the one call of the next turn.
func (c *Conversation) NextCallID() string {
	return "call-" + strconv.Itoa(len(c.Messages))
}

// ParseResult splits a result's message into its ref, if it has one, and its text.
func ParseResult(message string) scenario.Reply {
	if rest, ok := strings.CutPrefix(message, "[ref "); ok {
		number, text, _ := strings.Cut(rest, "]\n")
		if ref, err := strconv.Atoi(number); err == nil {
			return scenario.Reply{Ref: ref, Text: text}
		}
	}
	return scenario.Reply{Text: message}
}
