package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/scenario"
)

// A Conversation is what an agent has been told and has said: a fold over the log.
type Conversation struct {
	event.RunPrepared
	// Checkpoint stands in for the turns that a compaction retired.
	Checkpoint string
	// Messages only grows for as long as Epoch stays the same, so an adapter can keep what it
	// has encoded. The first one is an assistant's turn or a notice, never a result.
	Messages []Message
	Epoch    int
	Team     Team
	turns    int
}

// Opening returns the first user message.
func (c *Conversation) Opening() string {
	if c.Checkpoint == "" {
		return c.Task
	}
	return c.Task + "\n\n" + c.NoticeTag + " " + c.Checkpoint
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
	// Calls and Native belong to an assistant's turn. Native is nil for a turn that another model
	// took or that came from an archive, which an adapter rebuilds from Text and Calls.
	Calls  []event.Call
	Native json.RawMessage
	// Retained marks a message that outlived a compaction, which changed what comes before it.
	Retained bool
	// CallID is the call that a result answers.
	CallID string
}

// Apply folds in the next event's payload, with the blob of a reply that has one.
func (c *Conversation) Apply(payload event.Payload, native json.RawMessage) {
	switch p := payload.(type) {
	case *event.RunPrepared:
		c.RunPrepared = *p
	case *event.ContextCompacted:
		c.compact(p)
	case *event.AgentSpawned:
		c.Team.add(*p)
	case *event.AgentDelegated:
		c.Team.Delegations++
	case *event.RunForked:
		c.Epoch++
		for i := range c.Messages {
			if !p.SameModel {
				c.Messages[i].Native = nil
			}
		}
	case *event.ProviderReply:
		c.turns++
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

func (c *Conversation) compact(p *event.ContextCompacted) {
	c.Checkpoint, c.Messages = p.Checkpoint, slices.Clone(c.Messages[min(max(p.RetiredMessages, 0), len(c.Messages)):])
	c.Epoch++
	for i := range c.Messages {
		message := &c.Messages[i]
		message.Retained = true
		if message.Role == Result && p.ClipResults > 0 {
			message.Text = Clip(message.Text, p.ClipResults)
		}
	}
}

// Clip shortens text to at most limit characters, and marks the cut.
func Clip(text string, limit int) string {
	const mark = " [...]"
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return fmt.Sprintf("%.*s%s", max(limit-len(mark), 0), text, mark)
}

// Unread returns the messages since the agent's last turn.
func (c *Conversation) Unread() []Message {
	start := len(c.Messages)
	for start > 0 && c.Messages[start-1].Role != Assistant {
		start--
	}
	return c.Messages[start:]
}

// ForgetRead drops all but the last turn, for an agent that is never sent the rest.
func (c *Conversation) ForgetRead() {
	if read := len(c.Messages) - len(c.Unread()) - 1; read > 0 {
		c.Messages = slices.Delete(c.Messages, 0, read)
		c.Epoch++
	}
}

// NextCallID returns an id for the one call of the next turn.
func (c *Conversation) NextCallID() string {
	return "call-" + strconv.Itoa(c.turns+1)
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
