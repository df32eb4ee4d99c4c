package event

import (
	"encoding/json"
	"unicode/utf8"
)

// Bytes is a string that survives JSON exactly, such as a path that an agent chose. It is
// stored as a JSON string if it is valid UTF-8, and as {"base64": "..."} if not.
type Bytes string

type base64Bytes struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements [json.Marshaler].
func (b Bytes) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(b)) {
		return json.Marshal(string(b))
	}
	return json.Marshal(base64Bytes{[]byte(b)})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (b *Bytes) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(b))
	}
	var encoded base64Bytes
	err := json.Unmarshal(data, &encoded)
	*b = Bytes(encoded.Base64)
	return err
}
