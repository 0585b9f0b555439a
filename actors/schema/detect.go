package schema

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	// partitionPatience is short, because the other partitions will do.
	partitionPatience = 500 * time.Millisecond
	detectionPatience = 20 * time.Second
	mostFields        = 2000 // JSON that uses ids as names has no end of them
)

func (s *schemas) open(ctx context.Context, topic string) (*scan.Scan, error) {
	source := s.Source
	source.Parallel, source.Patience = 1, partitionPatience
	return source.Open(ctx, topic)
}

// detect completes a declaration, which may be empty, from the topic's newest records.
func (s *schemas) detect(ctx context.Context, topic *scan.Scan, declared event.Formats) (*finding, error) {
	name := topic.Topic().Name
	taken, err := takeSample(ctx, topic)
	if err != nil && len(taken.values) == 0 && declared.Value.Type == "" {
		return nil, fmt.Errorf("detect the formats of topic %q: %w", name, err)
	}
	found, err := s.judge(ctx, name, declared, taken)
	if err == nil {
		found.topicID = topic.Topic().ID.String()
	}
	return found, err
}

func (s *schemas) judge(ctx context.Context, topic string, declared event.Formats, taken sample) (*finding, error) {
	// Values without keys mean that the topic has no keys, whatever the registry holds.
	bare := len(taken.values) == 0
	keySpec, valueSpec := entity.FormatSpecs(topic, declared)
	key, err := s.describe(ctx, keySpec, taken.keys, bare && !declaredUnregistered(valueSpec))
	if err != nil {
		return nil, fmt.Errorf("the key's format in topic %q: %w", topic, err)
	}
	value, err := s.describe(ctx, valueSpec, taken.values, bare)
	if err != nil {
		return nil, fmt.Errorf("the value's format in topic %q: %w", topic, err)
	}
	formats := asDeclared(topic, declared)
	formats.Key, formats.KeyFields = formatAndFields(key)
	formats.Value, formats.ValueFields = formatAndFields(value)
	return &finding{formats: formats, declared: declared, at: time.Now(), fromRecords: !bare, hasFields: true}, nil
}

func declaredUnregistered(spec serde.Spec) bool {
	return spec.Format != serde.Detect && !spec.Format.Registered()
}

func formatAndFields(d serde.Description) (message.Format, []message.Field) {
	var fields []message.Field
	for _, field := range d.Fields {
		fields = append(fields, message.Field(field))
	}
	return message.Format{Type: string(d.Format), Schema: d.Schema}, fields
}

func (s *schemas) describe(ctx context.Context, spec serde.Spec, specimens []specimen, trySubject bool) (none serde.Description, err error) {
	byFormat, err := s.sortByFormat(ctx, spec, specimens)
	switch {
	case err != nil:
		return none, err
	case spec.Format != serde.Detect:
	case len(specimens) > 0:
		spec.Format = serde.Bytes
		for format, votes := range byFormat {
			if 2*len(votes) > len(specimens) {
				spec.Format = format
			}
		}
	case trySubject && s.Registry != nil:
		newest, err := s.Registry.Latest(ctx, spec.Subject())
		if errors.Is(err, message.NotFound) {
			return none, nil
		} else if err != nil {
			return none, err
		}
		spec.Format = formatOf(newest.Schema)
	default:
		return none, nil
	}
	return s.describeAs(ctx, spec, byFormat[spec.Format])
}

// sortByFormat keeps the specimens' order. Those that cannot be read count as bytes.
func (s *schemas) sortByFormat(ctx context.Context, spec serde.Spec, specimens []specimen) (map[serde.Format][]specimen, error) {
	if len(specimens) == 0 {
		return nil, nil
	}
	reader, err := s.Formats.Reader(ctx, spec)
	if err != nil {
		return nil, err
	}
	byFormat := make(map[serde.Format][]specimen)
	for _, one := range specimens {
		_, err := reader.Decode(one.data, one.headers)
		format := reader.Format()
		switch {
		case err != nil && !errors.Is(err, serde.ErrBadRecord):
			return nil, err
		case err != nil, spec.Format == serde.Detect && format == serde.String && serde.IsBinary(one.data):
			format = serde.Bytes
		case spec.Format != serde.Detect:
			format = spec.Format
		}
		byFormat[format] = append(byFormat[format], one)
	}
	return byFormat, nil
}

// describeAs goes by the newest record if it names a schema. Otherwise records may differ, and
// the fields are those of them all.
func (s *schemas) describeAs(ctx context.Context, spec serde.Spec, specimens []specimen) (serde.Description, error) {
	whole := serde.Description{Format: spec.Format, Schema: spec.Schema}
	if len(specimens) == 0 {
		specimens = []specimen{{}}
	} else if spec.Format.Registered() {
		specimens = specimens[:1]
	}
	seen := make(map[string]bool)
	for _, one := range specimens {
		described, err := s.Formats.Describe(ctx, spec, one.data, one.headers)
		if errors.Is(err, message.NotFound) {
			continue // a format may be declared before its subject exists
		} else if err != nil {
			return whole, err
		}
		if whole.Schema == "" && spec.Format.Registered() {
			whole.Schema = described.Schema
		}
		for _, field := range described.Fields {
			if path := strings.Join(field.Path, "\x00"); !seen[path] && (len(seen) < mostFields || spec.Format.Registered()) {
				seen[path], whole.Fields = true, append(whole.Fields, field)
			}
		}
	}
	return whole, nil
}
