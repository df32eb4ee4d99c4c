package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

const maxJSONDepth = 64

var encoding = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv2.FormatNilSliceAsNull(false), jsonv2.FormatNilMapAsNull(false))

// encodeJSON writes what encoding/json would, but no null for a list or a map, as the document promises.
func encodeJSON(w io.Writer, value any) error {
	return jsonv2.MarshalEncode(jsontext.NewEncoder(w, encoding), value)
}

// decodeJSON also refuses repeated names, invalid UTF-8, NUL and deep nesting.
func decodeJSON(data []byte, value any) error {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(data)); ; {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return json.Unmarshal(data, value)
		case err != nil:
			return fmt.Errorf("it is not valid JSON: %w", err)
		case decoder.StackDepth() > maxJSONDepth:
			return fmt.Errorf("it is nested more than %d deep", maxJSONDepth)
		case token.Kind() == '"' && !isText(token.String()):
			return fmt.Errorf("the string at %q holds a NUL", decoder.StackPointer())
		}
	}
}
