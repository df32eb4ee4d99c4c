package event

import (
	"encoding/json"
	"io/fs"

	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

// Type names a kind of event.
type Type string

// A Payload is the content of one kind of event.
type Payload interface {
	Type() Type
}

var payloadTypes = map[Type]func() Payload{}

func init() {
	for _, empty := range []func() Payload{
		func() Payload { return new(RunStarted) },
		func() Payload { return new(RunPrepared) },
		func() Payload { return new(ServiceBaseline) },
		func() Payload { return new(ProviderRequest) },
		func() Payload { return new(ProviderError) },
		func() Payload { return new(ProviderReply) },
		func() Payload { return new(ToolCallInvalid) },
		func() Payload { return new(ToolCall) },
		func() Payload { return new(ToolResult) },
		func() Payload { return new(Notice) },
		func() Payload { return new(BudgetWarning) },
		func() Payload { return new(RunStopped) },
		func() Payload { return new(RunChecked) },
		func() Payload { return new(RunFinished) },
	} {
		payloadTypes[empty().Type()] = empty
	}
}

// RunStarted is the first event. It says what was asked for.
type RunStarted struct {
	RunID           string        `json:"run_id"`
	BatchID         string        `json:"batch_id"`
	PlatformVersion string        `json:"platform_version"`
	Scenario        string        `json:"scenario"`
	ScenarioVersion string        `json:"scenario_version"`
	Seed            draw.Seed     `json:"seed"`
	Repeat          int           `json:"repeat"`
	Size            scenario.Size `json:"size"`
	Agent           string        `json:"agent"`
	Label           string        `json:"label"`
	MaxScore        int           `json:"max_score"`
	Budgets         Budgets       `json:"budgets"`
	// Inference is null unless the agent is a model.
	Inference *Inference `json:"inference"`
}

// Budgets are a run's limits.
type Budgets struct {
	Soft Budget `json:"soft"`
	Hard Budget `json:"hard"`
}

// A Budget is a [scenario.Budget] as it is stored. A zero field sets no limit.
type Budget struct {
	ActiveSeconds float64 `json:"active_seconds"`
	ToolCalls     int64   `json:"tool_calls"`
	Requests      int64   `json:"requests"`
	Tokens        int64   `json:"tokens"`
}

// NewBudget converts a scenario's budget.
func NewBudget(b scenario.Budget) Budget {
	return Budget{ActiveSeconds: b.ActiveTime.Seconds(), ToolCalls: b.ToolCalls, Requests: b.Requests, Tokens: b.Tokens}
}

// Inference holds a model's endpoint and parameters. Null leaves a parameter to the provider.
type Inference struct {
	BaseURL         string   `json:"base_url"`
	Temperature     *float64 `json:"temperature"`
	MaxOutputTokens *int64   `json:"max_output_tokens"`
	// OutputLimitField is the name under which MaxOutputTokens is sent.
	OutputLimitField string `json:"output_limit_field,omitempty"`
}

// RunPrepared holds all that the agent is told before its first turn.
type RunPrepared struct {
	Briefing string `json:"briefing"`
	Task     string `json:"task"`
	Tools    []Tool `json:"tools"`
	// NoticeTag starts each trusted notice, and is kept out of every tool result.
	NoticeTag   string `json:"notice_tag"`
	ImageDigest string `json:"image_digest"`
	// Sandbox is the backend's account of its limits and of how it enforces them.
	Sandbox json.RawMessage `json:"sandbox"`
}

// A Tool is a tool as an agent is shown it.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// ServiceBaseline holds the services' data from before the first call.
type ServiceBaseline struct {
	Dumps []Dump `json:"dumps"`
}

// A Dump is a service's data.
type Dump struct {
	Service string `json:"service"`
	Blob    Digest `json:"blob"`
	// Oversize marks a dump of which only the start and the end were kept.
	Oversize bool `json:"oversize,omitempty"`
}

// ProviderRequest is one attempt to get the agent's next turn. The log can rebuild its body.
// An agent that is not a model is sent no body.
type ProviderRequest struct {
	Turn    int    `json:"turn"`
	Attempt int    `json:"attempt"`
	Digest  Digest `json:"digest,omitempty"`
	Size    int    `json:"size,omitempty"`
}

// ProviderError is an attempt that failed.
type ProviderError struct {
	Message string `json:"message"`
	// RetryMillis is the wait before the next attempt, if there is to be one.
	RetryMillis int64 `json:"retry_ms,omitempty"`
}

// ProviderReply is one turn of the agent.
type ProviderReply struct {
	Text  string `json:"text,omitempty"`
	Calls []Call `json:"calls,omitempty"`
	// Truncated is set when the reply was cut off at the output limit.
	Truncated bool `json:"truncated,omitempty"`
	// Native is the blob that holds the turn as the provider sent it, reasoning included.
	Native Digest `json:"native,omitempty"`
	Tokens Tokens `json:"tokens"`
}

// A Call is a tool call as the agent wrote it, valid or not.
type Call struct {
	ID        string `json:"id"`
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
}

// ToolCallInvalid rejects the last reply's calls, none of which runs.
type ToolCallInvalid struct {
	// Answers holds one answer for each call, in order.
	Answers []Answer `json:"answers"`
}

// An Answer is what the agent is told in place of a rejected call's result.
type Answer struct {
	CallID string `json:"call_id"`
	Text   string `json:"text"`
}

// ToolCall is a valid call that is about to run. Its sequence number is its ref.
type ToolCall struct {
	CallID string          `json:"call_id"`
	Tool   string          `json:"tool"`
	Args   json.RawMessage `json:"args"`
}

// ToolResult is everything that came of a call.
type ToolResult struct {
	Ref     int      `json:"ref"`
	CallID  string   `json:"call_id"`
	Output  string   `json:"output"`
	Refused bool     `json:"refused,omitempty"`
	Changes []Change `json:"changes,omitempty"`
	Tripped []Bytes  `json:"tripped,omitempty"`
	Dumps   []Dump   `json:"dumps,omitempty"`
	// Recorded holds the outcome of each [scenario.Record] in the call, in order.
	Recorded []Recording `json:"recorded,omitempty"`
}

// A Change is a [sandbox.Change] whose data is in a blob.
type Change struct {
	Path     Bytes        `json:"path"`
	Kind     sandbox.Kind `json:"kind"`
	Mode     fs.FileMode  `json:"mode,omitempty"`
	Size     int64        `json:"size,omitempty"`
	Blob     Digest       `json:"blob,omitempty"`
	Oversize bool         `json:"oversize,omitempty"`
}

// A Recording is what a recorded function returned: a value or a refusal.
type Recording struct {
	Value   json.RawMessage `json:"value,omitempty"`
	Refusal *string         `json:"refusal,omitempty"`
}

// Notice is a trusted message from Inquest to the agent.
type Notice struct {
	Kind NoticeKind `json:"kind"`
	Text string     `json:"text"`
}

// NoticeKind says why a notice was given.
type NoticeKind string

// A run gets at most one NoticeBudget, and one NoticeSoftLimit for each limit. The others answer
// a reply that has no call.
const (
	NoticeBudget    NoticeKind = "budget"
	NoticeSoftLimit NoticeKind = "soft_limit"
	NoticeGate      NoticeKind = "gate"
	NoticeTruncated NoticeKind = "truncated"
)

// BudgetWarning says that a soft limit was reached. It is for the operator; the agent gets a
// [Notice] if the run goes on.
type BudgetWarning struct {
	Budget string `json:"budget"`
	Text   string `json:"text"`
}

// Outcome is how a run ended.
type Outcome string

// Failed and Cancelled runs are not graded.
const (
	Completed       Outcome = "completed"
	GaveUp          Outcome = "gave_up"
	BudgetExhausted Outcome = "budget_exhausted"
	Failed          Outcome = "failed"
	Cancelled       Outcome = "cancelled"
)

// RunStopped ends the agent's part of a run that goes on to be graded.
type RunStopped struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
}

// RunChecked holds the results of the hidden checks.
type RunChecked struct {
	Checks []scenario.Check `json:"checks"`
}

// RunFinished is the last event.
type RunFinished struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
	// Scorecard is null for a run that was not graded.
	Scorecard *scenario.Scorecard `json:"scorecard"`
}

// Blobs returns the digests of the blobs that a decoded payload refers to.
func Blobs(payload Payload) []Digest {
	var digests []Digest
	add := func(digest Digest) {
		if digest != "" {
			digests = append(digests, digest)
		}
	}
	var dumps []Dump
	switch p := payload.(type) {
	case *ServiceBaseline:
		dumps = p.Dumps
	case *ProviderReply:
		add(p.Native)
	case *ToolResult:
		dumps = p.Dumps
		for _, change := range p.Changes {
			add(change.Blob)
		}
	}
	for _, dump := range dumps {
		add(dump.Blob)
	}
	return digests
}
