package plan

import (
	"strings"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/message"
)

// Create is CREATE TABLE.
type Create struct {
	Topic                   syntax.Name
	IfNotExists             bool
	Key, Value              Layout
	Partitions, Replication *int64 // nil for the broker's default
	Configs                 map[string]string
}

// Layout is the format and the columns of a table's keys, or of its values.
type Layout struct {
	At     syntax.Span
	Format serde.Format
	Fields []serde.Field
}

// Needs lists the topic.
func (s *Create) Needs() []Need {
	return []Need{{s.Topic, message.CreateTopic | message.UpdateMetadata}}
}

func (c *compiler) create(s *syntax.Create) *Create {
	create := &Create{Topic: s.Topic, IfNotExists: s.IfNotExists, Configs: make(map[string]string)}
	if s.Columns != nil {
		create.Key.Format, create.Value.Format = serde.String, serde.JSON
	}
	for _, column := range s.Columns {
		layout, path := &create.Value, column.Path
		switch first := path[0]; reserved(first.Text) {
		case "_key":
			if layout, path = &create.Key, path[1:]; len(path) > 0 {
				layout.Format = serde.JSON
			}
		case "_value":
			path = path[1:]
		case "_meta", "_headers":
			c.fail(first.Errorf("%s is a part of every record, and cannot be a column", first.Text))
		}
		field := serde.Field{Type: column.Type.Text}
		for _, name := range path {
			field.Path = append(field.Path, name.Text)
		}
		if layout.Fields == nil {
			layout.At = column.Path[0].Span
		}
		layout.Fields, layout.At.To = append(layout.Fields, field), column.Type.To
	}
	if s.KeyFormat != nil {
		create.Key.Format, create.Value.Format = c.format(*s.KeyFormat), c.format(*s.ValueFormat)
	}
	given := make(map[string]bool)
	for _, property := range s.Properties {
		key, setting := strings.ToLower(property.Key.Text), property.Value
		switch key {
		case "partitions":
			create.Partitions = new(c.count(setting))
		case "replication", "replicas", "replication.factor":
			key, create.Replication = "replication", new(c.count(setting))
		case "compacted":
			if key = "cleanup.policy"; c.truth(setting) {
				create.Configs[key] = "compact"
			}
		default:
			create.Configs[key] = setting.Text
		}
		if given[key] {
			c.fail(property.Key.Errorf("%s is given twice", key))
		}
		given[key] = true
	}
	return create
}
