package shape

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// source is one part of a topic that is read.
type source struct {
	serde.Spec
	shown typed.Type
	// sure is set if the format is declared, named or the registry's, and not a guess from some records.
	sure bool
	// retyped is set if a data policy makes text of what the schema says is something else.
	retyped bool
}

// inputs keeps the first error.
type inputs struct {
	formats *serde.Formats
	topics  []Topic
	err     error
}

func (in *inputs) types(ctx context.Context) func(plan.Input) (key, value typed.Type) {
	return func(input plan.Input) (key, value typed.Type) {
		return in.source(ctx, input, serde.Key).shown, in.source(ctx, input, serde.Value).shown
	}
}

func (in *inputs) source(ctx context.Context, input plan.Input, part serde.Part) source {
	var topic Topic
	if i := slices.IndexFunc(in.topics, func(t Topic) bool { return t.Name == input.Topic.Text }); i >= 0 {
		topic = in.topics[i]
	}
	found, declared := topic.part(part)
	named := input.ValueFormat
	if part == serde.Key {
		named = input.KeyFormat
	}
	spec := serde.Spec{Topic: input.Topic.Text, Part: part, Format: cmp.Or(serde.Format(declared.Type), found.Format), Schema: cmp.Or(declared.Schema, found.Schema)}
	s := source{Spec: spec.As(named)}
	if s.sure = declared.Type != "" || named != serde.Detect || s.Format.Registered(); !s.sure && s.Format != serde.String {
		return s
	}
	stored, err := in.formats.TypeOf(ctx, s.Spec)
	if errors.Is(err, message.Unavailable) {
		in.err = cmp.Or(in.err, err)
	} else if err == nil && (s.Format != serde.Protobuf || describes(stored, found.Fields)) {
		s.shown, s.retyped = in.formats.Masked(s.Spec, stored)
	}
	return s
}

// describes is false if a topic's records are not its Protobuf schema's first message.
func describes(t typed.Type, fields []serde.Field) bool {
	return !slices.ContainsFunc(fields, func(f serde.Field) bool { return len(f.Path) > 0 && t.Find(f.Path[0]) < 0 })
}

// follow returns the format, without a window of the result's, that comes of reading s.
func (s source) follow(r plan.Result) serde.Format {
	nested := r.Window != serde.NoWindow && s.Format.Window() != serde.NoWindow
	switch {
	case r.Count:
		return serde.Long
	case r.Kept && (nested || !s.Format.Writable()):
		return serde.JSON
	case r.Kept && s.sure:
		return s.Format
	case r.Kept && !r.Grouped, r.Type.Kind == typed.KindNull && r.Window == serde.NoWindow:
		return serde.Detect
	case r.Kept && s.Format == serde.JSON:
		return serde.JSON
	case r.Type.IsObject(), r.Type.Kind == typed.KindArray, s.Part == serde.Value && s.Format.Structured():
		if s.Format.Registered() {
			return s.Format.Inner()
		}
		return serde.JSON
	case s.Part == serde.Value && r.Type.Kind == typed.KindUnknown:
		return serde.Detect
	}
	return cmp.Or(bareFormats[r.Type.Kind], serde.String)
}

// bareFormats are those of Kafka's own serialisers. Any other single value is written as text.
var bareFormats = map[typed.Kind]serde.Format{typed.KindInt: serde.Int, typed.KindLong: serde.Long, typed.KindBytes: serde.Bytes}
