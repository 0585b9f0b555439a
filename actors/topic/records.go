package topic

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
)

func (e *editor) deleteRecords(ctx context.Context, c *message.DeleteRecords) error {
	topic, err := e.erasable(ctx)
	if err != nil {
		return err
	}
	partitions := e.seen.Partitions
	if c.Partition < 0 || c.Partition >= int64(len(partitions)) {
		return message.Invalid.Errorf("topic %q has partitions 0 to %d, and no partition %d", e.name, len(partitions)-1, c.Partition)
	}
	partition := partitions[c.Partition]
	log := e.readLog(ctx, partition)
	switch {
	case log.Err != nil:
		return fmt.Errorf("read the offsets of partition %d: %w", partition.ID, log.Err)
	case c.Offset < 0 || c.Offset > log.End: // Kafka would take -1 to mean everything
		return message.Invalid.Errorf("offset %d is outside partition %d, which spans %d to %d", c.Offset, partition.ID, log.Begin, log.End)
	case c.Offset <= log.Begin:
		return nil
	}
	e.change.Lost, e.change.Changes = []message.OffsetRange{{Partition: partition.ID, Begin: log.Begin, End: c.Offset}}, true
	if e.dryRun {
		return e.checkTrimmable()
	}
	before := &event.LogStart{TopicID: topic.ID, Partition: partition.ID, Offset: log.Begin}
	intended := &event.LogStart{TopicID: topic.ID, Partition: partition.ID, Offset: c.Offset}
	return e.truncation().Perform(ctx, e.self, c.Caller.User, before, intended, func(ctx context.Context) error {
		return e.client.DeleteRecords(ctx, e.name, partition, c.Offset)
	})
}

// checkTrimmable stands in for the broker's own check, which cannot be asked for alone.
func (e *editor) checkTrimmable() error {
	if cleanup, known := e.seen.Configs.Find("cleanup.policy"); known && strings.TrimSpace(cleanup.Value) == "compact" {
		return message.Invalid.Errorf("Kafka does not delete records from topic %q, which is only compacted", e.name)
	}
	return nil
}

func (e *editor) readLog(ctx context.Context, partition kafka.Partition) sweep.Log {
	logs, _ := sweep.ReadLogs(ctx, e.client, []kafka.Topic{{Name: e.name, Partitions: []kafka.Partition{partition}}})
	return logs[0][0]
}

func (e *editor) truncation() entity.Operation[event.LogStart] {
	look := func(ctx context.Context, request event.Request[event.LogStart]) (finding entity.Finding[event.LogStart], err error) {
		intended := request.Intended
		err = entity.Poll(ctx, patience, func() (bool, error) {
			finding.Outcome = event.Unknown
			topic, err := e.client.Topic(ctx, e.name)
			if errors.Is(err, message.NotFound) {
				return true, nil
			} else if err != nil || topic.ID.String() != intended.TopicID || int(intended.Partition) >= len(topic.Partitions) {
				return true, err
			}
			log := e.readLog(ctx, topic.Partitions[intended.Partition])
			switch {
			case log.Err != nil:
				return false, nil // a partition may be offline for good, and an open request blocks the remedy
			case log.Begin < intended.Offset:
				finding.Outcome = event.Failed
				return false, nil
			case log.Begin == intended.Offset: // further on, retention may have done it
				finding.Outcome, finding.After = event.Succeeded, intended
			}
			return true, nil
		})
		return finding, err
	}
	return entity.Operation[event.LogStart]{Action: event.DeleteRecords, Look: look}
}
