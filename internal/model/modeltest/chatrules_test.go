package modeltest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestTheFakeRejectsWhatRealServersReject(t *testing.T) {
	const valid = `{"model":"m","stream":true,"messages":[{"role":"system","content":"s"},{"role":"user","content":"u"},
		{"role":"assistant","reasoning_content":"Thinking about turn 1.","tool_calls":[
			{"id":"a","type":"function","function":{"name":"look","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"a","content":"r"}]}`
	check := func(body string) error {
		return checkChatRequest(Request{Header: http.Header{"Content-Type": {"application/json"}}, Body: gjson.Parse(body)}, 1)
	}
	if err := check(valid); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, replacement, want string }{
		{`"reasoning_content"`, `"other"`, "must be passed back"},
		{`"arguments":"{}"`, `"arguments":{}`, "must be a string"},
		{`"arguments":"{}"`, `"arguments":"{"`, "must be a string"},
		{`"id":"a"`, `"id":""`, "empty or repeated"},
		{`"name":"look"`, `"name":"a b"`, "invalid call"},
		{`"tool_call_id":"a"`, `"tool_call_id":"b"`, "next open call"},
		{`"role":"tool"`, `"role":"user"`, "not answered"},
		{`"content":"r"`, "\"content\":\"\xff\"", "UTF-8"},
	} {
		if err := check(strings.Replace(valid, c.old, c.replacement, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", c.replacement, err)
		}
	}
}
