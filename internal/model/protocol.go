package model

import "github.com/inquest-eval/inquest/internal/event"

// A Protocol describes one adapter. Each adapter's package returns its own from a function
// named Protocol.
type Protocol struct {
	// Name is what comes before the slash in PROTOCOL/MODEL.
	Name  string
	Title string
	// BaseURL is the maker's endpoint. It is empty if there is none, or the protocol takes none.
	BaseURL string
	// KeyVariable is the environment variable that the maker's own tools read, if any.
	KeyVariable string
	// Program is the name of the official CLI, for a protocol that runs one.
	Program string
	// Parameters are those that the protocol can send.
	Parameters []Parameter
	// MaxTemperature and TakesExtra are those of its [Tuning].
	MaxTemperature float64
	TakesExtra     bool
	// Check refuses parameters that the protocol cannot send or that are out of range.
	Check func(event.Inference) error
	Open  func(Config) Model
}

// A Parameter is a field of [event.Inference] that a protocol supports.
type Parameter struct {
	// Name is the field's name in a log, such as "max_output_tokens".
	Name string `json:"name"`
	// Wire is the protocol's own name for it, such as "options.num_predict".
	Wire string `json:"wire"`
	// Choices are the values that the maker documents, for a parameter that is a word.
	Choices []string `json:"choices,omitempty"`
}
