package audit

import (
	"fmt"
	"maps"
	"strconv"

	"loupe/journal/event"
)

func policyContent(e event.Event, content map[string]string) error {
	change, err := event.PolicyChanged.Data(e)
	if err != nil {
		return err
	}
	flat := func(p *event.Policy) map[string]string {
		fields := map[string]string{"naming.pattern": p.Naming.Pattern, "naming.description": p.Naming.Description}
		for name, value := range map[string]int64{
			"partitions.min": p.Partitions.Min, "partitions.max": p.Partitions.Max,
			"replication.min": p.Replication.Min, "replication.max": p.Replication.Max,
			"retention.size.default": p.RetentionSize.Default, "retention.size.max": p.RetentionSize.Max,
			"retention.time.default": p.RetentionTime.Default, "retention.time.max": p.RetentionTime.Max,
		} {
			if value != 0 {
				fields[name] = strconv.FormatInt(value, 10)
			}
		}
		return fields
	}
	describeChange(content, flat(change.Before), flat(change.After), false)
	return nil
}

func formatsContent(e event.Event, content map[string]string) error {
	content["topic"] = e.Name()
	return describeSides(event.FormatsDeclared, e, content, func(f event.Formats) map[string]string {
		return map[string]string{"keyType": f.Key.Type, "valueType": f.Value.Type, "keySchema": f.Key.Schema, "valueSchema": f.Value.Schema}
	})
}

func offsetsContent(e event.Event, content map[string]string) error {
	content["group"] = e.Name()
	return describeSides(event.ResetOffsets.Succeeded, e, content, func(offsets event.Commits) map[string]string {
		fields := make(map[string]string)
		for topic, partitions := range offsets {
			for partition, offset := range partitions {
				fields[fmt.Sprintf("%s:%d", topic, partition)] = strconv.FormatInt(offset, 10)
			}
		}
		return fields
	})
}

func topicContent(e event.Event, content map[string]string) error {
	err := describeWhole(event.CreateTopic.Succeeded, e, content, func(topic event.Topic) map[string]string {
		fields := map[string]string{"partitions": strconv.Itoa(int(topic.Partitions)), "replication": strconv.Itoa(int(topic.Replication))}
		if maps.Copy(fields, topic.Configs); topic.Description != "" {
			fields["description"] = topic.Description
		}
		return fields
	})
	content["topic"] = e.Name() // last, so that no config's key can replace it
	return err
}

func recordsContent(e event.Event, content map[string]string) error {
	change, err := event.DeleteRecords.Succeeded.Data(e)
	if err != nil {
		return err
	}
	offset := func(start *event.LogStart) map[string]string {
		return map[string]string{"offset": strconv.FormatInt(start.Offset, 10)}
	}
	describeChange(content, offset(change.Before), offset(change.After), change.Inferred)
	content["topic"], content["partition"] = e.Name(), strconv.Itoa(int(change.After.Partition))
	return nil
}

// writtenContent leaves out the record that Lenses would show, since the journal never holds one.
func writtenContent(e event.Event, content map[string]string) error {
	change, err := event.InsertRecords.Succeeded.Data(e)
	if err != nil {
		return err
	}
	content["topic"], content["records"] = e.Name(), strconv.FormatInt(change.After.Count, 10)
	if change.After.Problem != "" {
		content["problem"] = change.After.Problem
	}
	return nil
}
