package compatible

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"github.com/inquest-eval/inquest/internal/model"
)

func transient(format string, args ...any) error {
	return &model.TransientError{Err: fmt.Errorf(format, args...)}
}

// unreachable explains a request that got no response. A server that was never there is more
// likely a mistyped address than an outage, so that is not worth minutes of retries.
func (m *Model) unreachable(err error) error {
	lookup, _ := errors.AsType[*net.DNSError](err)
	absent := errors.Is(err, syscall.ECONNREFUSED) || lookup != nil && lookup.IsNotFound
	err = fmt.Errorf("cannot reach %s (is the server running, and --base-url right?): %w", m.config.BaseURL, err)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) || absent && !m.reached {
		return err
	}
	return &model.TransientError{Err: err}
}

func statusError(response *http.Response, body []byte) error {
	if location := response.Header.Get("Location"); location != "" && response.StatusCode/100 == 3 {
		return fmt.Errorf("the server redirects to %s; if you trust that address, give it to --base-url", brief(location))
	}
	detail := gjson.GetBytes(body, "error")
	if !detail.Exists() {
		detail = gjson.Result{Type: gjson.JSON, Raw: string(body)}
	}
	return classify(response.StatusCode, detail, retryAfter(response.Header.Get("Retry-After")))
}

// embeddedError finds a failure inside a 200, which is how OpenRouter and vLLM report one that
// comes after generation has started.
func embeddedError(body gjson.Result) error {
	for _, path := range []string{"error", "choices.0.error"} {
		detail := body.Get(path)
		if detail.Type == gjson.Null {
			continue
		}
		status := int(detail.Get("code").Int())
		if status < http.StatusBadRequest || status > 599 {
			status = http.StatusBadGateway
		}
		return classify(status, detail, 0)
	}
	return nil
}

var overflowWording = []string{
	"maximum context length", "context_length_exceeded", "exceeds the available context size", "exceed_context_size_error",
}

func classify(status int, detail gjson.Result, wait time.Duration) error {
	said := cmp.Or(detail.Get("message").String(), detail.String())
	if upstream := detail.Get("metadata.raw").String(); upstream != "" {
		said += ": " + upstream
	}
	err := fmt.Errorf("the provider answered %d: %s", status, cmp.Or(brief(said), http.StatusText(status)))
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(detail.Raw, word) })
	}
	var remedy string
	switch {
	case mentions(overflowWording...):
		return fmt.Errorf("%w (%w: serve the model with a larger one)", err, model.ErrContextFull)
	case status == http.StatusPaymentRequired || mentions("insufficient_quota"):
		remedy = "the account is out of credit"
	case status == http.StatusUnauthorized:
		remedy = "name the variable that holds a valid key with --api-key-env"
	case status == http.StatusForbidden:
		remedy = "the key lacks access, or moderation refused the request"
	case status == http.StatusNotFound:
		remedy = "check the model's name, and --base-url, which usually ends in /v1"
	case status == http.StatusBadRequest && mentions(MaxCompletionTokens):
		remedy = "see --output-limit-field"
	case status == http.StatusRequestTimeout, status == http.StatusTooEarly, status == http.StatusTooManyRequests,
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		return &model.TransientError{Err: err, RetryAfter: wait}
	default:
		return err
	}
	return fmt.Errorf("%w (%s)", err, remedy)
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}

// brief fits a provider's words on one line. It cuts between words, since half of an echoed
// key would get past the scrubbing of whole ones.
func brief(said string) string {
	const limit = 600
	var line strings.Builder
	for word := range strings.FieldsSeq(said) {
		if line.Len()+len(word) > limit {
			line.WriteString("...")
			break
		}
		line.WriteString(word + " ")
	}
	return strings.TrimSpace(line.String())
}
