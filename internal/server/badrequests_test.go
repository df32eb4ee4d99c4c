package server_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/inquest-eval/inquest/internal/server"
)

var schemasOfDocument = sync.OnceValue(func() map[string]gjson.Result {
	document, _ := server.OpenAPI("test")
	return gjson.GetBytes(document, "components.schemas").Map()
})

func parametersOf(route server.Route, in string) (found []*huma.Param) {
	for _, parameter := range cmp.Or(route.Operation, &huma.Operation{}).Parameters {
		if parameter.In == in {
			found = append(found, parameter)
		}
	}
	return found
}

// tryBadRequests spoils a good call in each way that its operation allows.
func (b *belongings) tryBadRequests(t *testing.T, route server.Route, good call) {
	caller := b.SignIn("alice")
	if route.Access == server.Admin {
		caller = b.Admin
	}
	// A status of zero is any 4xx.
	refused := func(what string, status int, r call) {
		t.Helper()
		r.method, r.url = good.method, cmp.Or(r.url, good.url)
		answer := b.send(caller, r)
		var problem server.Problem
		_ = json.Unmarshal(answer.Body.Bytes(), &problem)
		if answer.Code/100 != 4 || answer.Code != cmp.Or(status, answer.Code) || problem.Status != answer.Code || problem.Code == "" ||
			problem.Detail == "" || answer.Body.Len() > 16<<10 || answer.Header().Get("Content-Type") != "application/problem+json" {
			t.Errorf("%s: got %d, want a short, clear %d: %.300s", what, answer.Code, cmp.Or(status, 400), answer.Body)
		}
	}
	path, _, _ := strings.Cut(good.url, "?")
	refused("NUL in the query", http.StatusBadRequest, call{url: path + "?a=%00", body: good.body})
	refused("a broken escape", http.StatusBadRequest, call{url: path + "?a=%zz", body: good.body})
	refused("a long URL", http.StatusRequestURITooLong, call{url: path + "?a=" + strings.Repeat("a", 9000), body: good.body})
	if route.Operation == nil {
		return
	}
	refused("an unknown parameter", http.StatusUnprocessableEntity, call{url: path + "?misspelled=1", body: good.body})
	for i, segment := range strings.Split(route.Path, "/") {
		for _, junk := range []string{"%00", "%ff", "%25", "'%20OR%20''='", "..%2F..", "-1", strings.Repeat("9", 3000)} {
			if segments := strings.Split(path, "/"); strings.HasPrefix(segment, "{") {
				segments[i] = junk
				refused(segment+" of "+junk[:2], 0, call{url: strings.Join(segments, "/"), body: good.body})
			}
		}
	}
	for _, parameter := range parametersOf(route, "query") {
		for _, junk := range []string{"x", "1.5", strings.Repeat("9", 500)} {
			if schema := parameter.Schema; schema.Type != huma.TypeString && schema.Type != huma.TypeArray || schema.Enum != nil || schema.Format != "" {
				refused(parameter.Name+" of "+junk[:1], http.StatusUnprocessableEntity, call{url: path + "?" + parameter.Name + "=" + junk, body: good.body})
			}
		}
	}
	if route.Operation.RequestBody != nil {
		spoilBody(route.Operation, good.body, refused)
	}
}

func spoilBody(op *huma.Operation, good string, refused func(what string, status int, r call)) {
	refused("an oversized body", http.StatusRequestEntityTooLarge, call{body: good, length: op.MaxBodyBytes + 1})
	for what, body := range map[string]string{
		"a cut body": `{"name": `, "two bodies": `{} {}`, "a list": `[]`, "a number": `1`, "bytes": "\x00\xff", "blanks": " ",
		"nesting": strings.Repeat("[", 100_000), "a repeated name": `{"a": 1, "a": 2}`, "invalid UTF-8": `{"name": "` + "\xff" + `"}`,
		"a long name": `{"` + strings.Repeat("a", 100_000) + `": 1}`,
	} {
		refused(what, 0, call{body: body})
	}
	media := op.RequestBody.Content["application/json"]
	if media == nil {
		return
	}
	schema := schemasOfDocument()[strings.TrimPrefix(media.Schema.Ref, "#/components/schemas/")]
	for name, property := range schema.Get("properties").Map() {
		values := []string{`[[true]]`, `"a\u0000"`, `["a\u0000"]`, `1e999`, strings.Repeat(`{"a":`, 100) + "1" + strings.Repeat("}", 100)}
		if property.Get("type").Str == huma.TypeInteger {
			values = append(values, `1.5`, `1e30`, `-1`)
		}
		for _, value := range values {
			body, _ := sjson.SetRaw(good, name, value)
			refused(name+" of "+value[:min(len(value), 12)], 0, call{body: body})
		}
	}
}
