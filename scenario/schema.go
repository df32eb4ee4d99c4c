package scenario

import "encoding/json"

// Type is the JSON type of a parameter.
type Type string

// The types of parameter. Strings is a list of strings.
const (
	String  Type = "string"
	Integer Type = "integer"
	Number  Type = "number"
	Boolean Type = "boolean"
	Strings Type = "array"
)

// A Param is one argument of a tool. Arguments are flat, which every model protocol can carry.
type Param struct {
	Name        string
	Type        Type
	Description string
	Optional    bool
	// Enum lists the allowed strings, in an order that must reveal nothing.
	Enum []string
	// Min and Max bound a number, a string's length or a list's length. A zero Max sets no
	// upper bound.
	Min, Max int
}

type jsonSchema struct {
	Type        Type        `json:"type"`
	Description string      `json:"description,omitempty"`
	Enum        []string    `json:"enum,omitempty"`
	Items       *jsonSchema `json:"items,omitempty"`
	Minimum     *int        `json:"minimum,omitempty"`
	Maximum     int         `json:"maximum,omitempty"`
	MinLength   int         `json:"minLength,omitempty"`
	MaxLength   int         `json:"maxLength,omitempty"`
	MinItems    int         `json:"minItems,omitempty"`
	MaxItems    int         `json:"maxItems,omitempty"`
}

func (p Param) schema() jsonSchema {
	schema := jsonSchema{Type: p.Type, Description: p.Description}
	switch p.Type {
	case String:
		schema.Enum, schema.MinLength, schema.MaxLength = p.Enum, p.Min, p.Max
	case Strings:
		schema.Items = &jsonSchema{Type: String, Enum: p.Enum}
		schema.MinItems, schema.MaxItems = p.Min, p.Max
	case Integer, Number:
		schema.Minimum, schema.Maximum = &p.Min, p.Max
	case Boolean:
	}
	return schema
}

// Schema returns the JSON Schema of the tool's arguments.
func (t Tool) Schema() json.RawMessage {
	object := struct {
		Type       string                `json:"type"`
		Properties map[string]jsonSchema `json:"properties"`
		Required   []string              `json:"required"`
		Additional bool                  `json:"additionalProperties"`
	}{Type: "object", Properties: map[string]jsonSchema{}, Required: []string{}}
	for _, param := range t.Params {
		object.Properties[param.Name] = param.schema()
		if !param.Optional {
			object.Required = append(object.Required, param.Name)
		}
	}
	schema, _ := json.Marshal(object) // Strings and integers always encode.
	return schema
}
