package event

import (
	"bytes"
	"encoding/json"
	"strings"
)

// minSecretBytes spares placeholder keys such as "EMPTY", which are ordinary words elsewhere.
const minSecretBytes = 8

// Secrets are keys that must never be stored, even when a provider echoes them.
type Secrets []string

// Scrub replaces each secret in JSON text, however the text escapes its slashes.
func (s Secrets) Scrub(data []byte) []byte {
	for _, secret := range s {
		if len(secret) < minSecretBytes {
			continue
		}
		quoted, _ := json.Marshal(secret) // A string always encodes.
		escaped := string(quoted[1 : len(quoted)-1])
		for _, form := range []string{secret, escaped, strings.ReplaceAll(escaped, "/", `\/`)} {
			data = bytes.ReplaceAll(data, []byte(form), []byte("[redacted]"))
		}
	}
	return data
}
