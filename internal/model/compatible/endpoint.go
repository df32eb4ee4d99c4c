package compatible

import (
	"errors"
	"net/url"
	"strings"
)

// usualKeys names the variable that each hosted service's own tools read.
var usualKeys = map[string]string{
	"api.openai.com":   "OPENAI_API_KEY",
	"openrouter.ai":    "OPENROUTER_API_KEY",
	"api.deepseek.com": "DEEPSEEK_API_KEY",
}

// ParseBaseURL checks a base URL, and returns the variable that holds the key for its host, if
// that is a known service. Its errors do not repeat the URL, which might hold a secret.
func ParseBaseURL(raw string) (base, keyVariable string, err error) {
	parsed, err := url.Parse(raw)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return "", "", errors.New("it must be an http or https URL, such as http://localhost:8000/v1")
	case parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "":
		return "", "", errors.New("it is stored with the run, so it cannot hold a password, a query or a fragment; pass a key with --api-key-env")
	}
	if parsed.Scheme == "https" {
		keyVariable = usualKeys[strings.ToLower(parsed.Host)]
	}
	return strings.TrimSuffix(strings.TrimRight(parsed.String(), "/"), "/chat/completions"), keyVariable, nil
}
