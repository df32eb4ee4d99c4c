package program

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// judge returns the first way in which the replies differ from what the cases want.
func judge(cases []Case, replies []reply) error {
	for i, c := range cases {
		if replies[i].Error != "" {
			return fmt.Errorf("in case %d it raised %.200q", i+1, replies[i].Error)
		}
		var want any
		if err := json.Unmarshal(JSON(c.Want), &want); err != nil {
			panic(err)
		}
		if fault := difference("answer", replies[i].Answer, want); fault != nil {
			return fmt.Errorf("in case %d, %w", i+1, fault)
		}
	}
	return nil
}

// difference descends into two decoded JSON values, to name the smallest part that differs.
func difference(path string, got, want any) error {
	if reflect.DeepEqual(got, want) {
		return nil
	}
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		if !ok {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(want)) {
			if _, ok := got[key]; !ok {
				return fmt.Errorf("%s lacks %q", path, key)
			}
			if fault := difference(fmt.Sprintf("%s[%q]", path, key), got[key], want[key]); fault != nil {
				return fault
			}
		}
		return fmt.Errorf("%s has %d entries, want %d", path, len(got), len(want))
	case []any:
		got, ok := got.([]any)
		if !ok || len(got) != len(want) {
			break
		}
		for i := range want {
			if fault := difference(fmt.Sprintf("%s[%d]", path, i), got[i], want[i]); fault != nil {
				return fault
			}
		}
	}
	return fmt.Errorf("%s is %.80s, want %.80s", path, JSON(got), JSON(want))
}

// JSON encodes plain data. It panics on anything else, which no input can cause.
func JSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
