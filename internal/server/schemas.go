package server

import (
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/inquest-eval/inquest/internal/analysis"
	"github.com/inquest-eval/inquest/internal/audit"
	"github.com/inquest-eval/inquest/internal/compare"
	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/replay"
	"github.com/inquest-eval/inquest/internal/store"
	"github.com/inquest-eval/inquest/internal/suite"
	"github.com/inquest-eval/inquest/scenario"
	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/ledger"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

// describeRunTypes gives schemas to the types whose JSON reflection does not find. Their packages
// know nothing of HTTP.
func describeRunTypes(schemas huma.Registry) {
	schemas.RegisterTypeAlias(reflect.TypeFor[event.Bytes](), reflect.TypeFor[bytesSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[replay.Event](), reflect.TypeFor[eventSchema]())
}

type bytesSchema struct{}

func (bytesSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Description: "Text, or base64 where it is not valid UTF-8.", OneOf: []*huma.Schema{
		{Type: huma.TypeString},
		{Type: huma.TypeObject, Required: []string{"base64"}, Properties: map[string]*huma.Schema{"base64": {Type: huma.TypeString}}, AdditionalProperties: false},
	}}
}

type eventSchema struct{}

// Schema declares a union with a member for each type of event.
func (eventSchema) Schema(schemas huma.Registry) *huma.Schema {
	const name = "Event"
	if schemas.Map()[name] == nil {
		union := &huma.Schema{Discriminator: &huma.Discriminator{PropertyName: "type", Mapping: map[string]string{}}}
		schemas.Map()[name] = union
		for _, kind := range event.Types() {
			blank, _ := replay.Show(event.Summary{}, event.Event{Type: kind, Payload: []byte("{}")}) // Any payload can be empty.
			member := huma.SchemaFromType(schemas, reflect.TypeFor[replay.Event]())
			member.Properties["type"] = &huma.Schema{Type: huma.TypeString, Enum: []any{string(kind)}}
			member.Properties["payload"] = schemas.Schema(reflect.TypeOf(blank.Payload), true, "")
			own := ""
			for word := range strings.FieldsFuncSeq(string(kind), func(r rune) bool { return r == '.' || r == '_' }) {
				own += capital(word)
			}
			own += name
			schemas.Map()[own], union.Discriminator.Mapping[string(kind)] = member, schemaPrefix+own
			union.OneOf = append(union.OneOf, &huma.Schema{Ref: schemaPrefix + own})
		}
	}
	return &huma.Schema{Ref: schemaPrefix + name}
}

// enums holds the values of each type of string that has only a few. A scenario may add traits and
// kinds of node of its own, so those stay strings.
var enums = map[reflect.Type][]any{}

func enum[T ~string](values ...T) {
	for _, value := range values {
		enums[reflect.TypeFor[T]()] = append(enums[reflect.TypeFor[T]()], string(value))
	}
}

func init() {
	enum(actions...)
	enum(outcomes...)
	enum(event.Types()...)
	enum(suite.Splits...)
	enum(Queued, Running, Paused, Interrupted, Ended)
	enum(scenario.Full, scenario.Small)
	enum(scenario.Oracle, scenario.Alternate, scenario.Attack, audit.Nop, audit.Mutant)
	enum(store.OrderPause, store.OrderCancel, store.OrderRaise)
	enum(sandbox.Regular, sandbox.Folder, sandbox.Symlink, sandbox.Special, sandbox.Deleted)
	enum(ledger.Open, ledger.Supported, ledger.Rejected)
	enum(event.FailureTransient, event.FailureOverflow, event.FailurePolicy, event.FailureAccount, event.FailureOther)
	enum(event.CompactedForSize, event.CompactedForOverflow, event.CompactedForPolicy)
	enum(event.NoticeBudget, event.NoticeSoftLimit, event.NoticeGate, event.NoticeTruncated, event.NoticeMalformed,
		event.NoticePolicy, event.NoticeRestarted, event.NoticeRaised)
	enum(analysis.Supports, analysis.Refutes)
	enum(analysis.Spawn, analysis.Delegation)
	enum(analysis.ByCalls, analysis.ByChecks, analysis.ByWholeRun)
	enum(compare.MissedNode, compare.FailedCheck, compare.Deduction)
	enum(compare.Holds, compare.Inconclusive, compare.Regression)
}

// narrowFields gives the properties of a struct's schema the values that their types allow.
func narrowFields(schema *huma.Schema, t reflect.Type) {
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property, of := schema.Properties[name], field.Type
		for ; property != nil && (of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice); of = of.Elem() {
			if of.Kind() == reflect.Slice {
				property = property.Items
			}
		}
		switch {
		case property == nil:
		case of == reflect.TypeFor[draw.Seed]():
			property.Maximum = new(float64(draw.MaxSeed))
		case property.Enum == nil && enums[of] != nil:
			if property.Enum = slices.Clone(enums[of]); property.Nullable {
				property.Enum = append(property.Enum, nil)
			}
		}
	}
}
