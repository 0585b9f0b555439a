package session

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"strings"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/message"
	"loupe/journal/event"
)

type tableRow struct {
	Name       string `json:"name"`
	Type       string `json:"type"`
	Partitions int    `json:"partitions"`
	Replicas   int16  `json:"replicas"`
}

type functionRow struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	ReturnType  string `json:"return_type"`
	Usage       string `json:"usage"`
}

type fieldRow struct {
	Table string `json:"table_name"`
	Name  string `json:"field_name"`
	Type  string `json:"type"`
}

type describeRow struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type nameRow struct {
	Name string `json:"name"`
}

var errEnough = errors.New("the reader has had enough")

type yieldFunc func([]byte, error) bool

func put[T any](yield yieldFunc, rows ...T) error {
	for _, row := range rows {
		if !yield(event.Marshal(row)) {
			return errEnough
		}
	}
	return nil
}

// virtual yields the records of DESCRIBE and of the tables that are not topics.
func (a *agent) virtual(ctx context.Context, source plan.Source) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if err := a.putVirtual(ctx, source, yield); err != nil && !errors.Is(err, errEnough) {
			yield(nil, err)
		}
	}
}

func (a *agent) putVirtual(ctx context.Context, source plan.Source, yield yieldFunc) error {
	name := source.Topic.Text
	switch {
	case source.Describe:
		formats, err := ask(ctx, a, &message.GetFormats{Topic: name})
		if err != nil {
			return err
		}
		return put(yield, description(formats)...)
	case name == syntax.Functions:
		return put(yield, mapped(function.All(), func(f function.Info) functionRow { return functionRow{f.Name, f.Description, f.Returns, f.Usage} })...)
	case name == syntax.VirtualTables:
		return put(yield, mapped(plan.VirtualTables, func(name string) nameRow { return nameRow{name} })...)
	case name == syntax.Dual:
		return put(yield, struct{}{})
	case a.caller.RequireOnSome(message.ShowTopic) != nil:
		return nil
	}
	topics, err := ask(ctx, a, &message.ListTopics{})
	if err != nil {
		return err
	} else if name == syntax.Tables {
		return put(yield, mapped(topics.Items, newTableRow)...)
	}
	for _, topic := range topics.Items {
		if a.sessions.RequireOnRecords(a.caller, topic.Name, message.QueryTopic|message.ViewTopicMetadata) != nil {
			continue
		}
		formats, err := ask(ctx, a, &message.GetFormats{Topic: topic.Name})
		if err == nil {
			err = put(yield, fieldsOf(formats)...)
		}
		if err != nil && !errors.Is(err, message.NotFound) {
			return err
		}
	}
	return nil
}

func mapped[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func newTableRow(topic *message.TopicView) tableRow {
	row := tableRow{Name: topic.Name, Type: "USER", Partitions: len(topic.Partitions), Replicas: topic.Replication}
	if topic.IsInternal() {
		row.Type = "SYSTEM"
	}
	return row
}

func description(formats message.TopicFormats) []describeRow {
	const unknown = string(serde.Bytes)
	rows := []describeRow{{"Key", cmp.Or(formats.Key.Type, unknown)}, {"Value", cmp.Or(formats.Value.Type, unknown)}}
	return append(rows, mapped(fieldsOf(formats), func(f fieldRow) describeRow { return describeRow{f.Name, f.Type} })...)
}

func fieldsOf(formats message.TopicFormats) (rows []fieldRow) {
	add := func(part string, fields []message.Field) {
		for _, field := range fields {
			rows = append(rows, fieldRow{formats.Topic, strings.Join(append([]string{part}, mapped(field.Path, syntax.Quote)...), "."), field.Type})
		}
	}
	add("_key", formats.KeyFields)
	add("_value", formats.ValueFields)
	return rows
}
