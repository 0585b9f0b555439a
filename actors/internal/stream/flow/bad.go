package flow

import (
	"fmt"
	"strconv"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/produce"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/aggregate"
)

// reference names a record. That of a group's result has no topic.
type reference struct {
	topic     string
	partition int32
	offset    int64
}

func referenceTo(r *eval.Record) reference { return reference{r.Topic, r.Partition, r.Offset} }

func (r reference) String() string {
	if r.topic == "" {
		return "a group's result"
	}
	return fmt.Sprintf("the record at offset %d in partition %d of topic %q", r.offset, r.partition, r.topic)
}

// blame is what a task needs to name a bad record, and to count it once.
type blame struct {
	lastBad      reference
	current      reference // the last record of a source
	currentIsBad bool
	stored       *eval.Stored      // that record as Kafka holds it, while it is at hand
	result       *aggregate.Result // the group's result at hand
	deadLetters  *produce.Target
}

// stop is a failure whatever the error policy.
func (t *task) stop(format string, args ...any) error {
	return &stream.Failure{Reason: fmt.Sprintf(format, args...), Clean: !t.touched}
}

// spoilt reports whether what expressions have made of r means nothing.
func spoilt(r *eval.Record) bool { return r.Err() != nil || r.Bad() != nil }

// reject follows the error policy. The record's own error, if it has one, beats err.
func (t *task) reject(r *eval.Record, err error) error {
	if r.Unread() != nil {
		return fmt.Errorf("read %s: %w", referenceTo(r), r.Unread())
	} else if r.Bad() != nil {
		err = r.Bad()
	} else if r.Err() != nil {
		err = r.Err()
	}
	r.Retry()
	which := referenceTo(r)
	switch {
	case t.graph.OnError == plan.Fail && which.topic == "":
		return t.stop("%s%s cannot be processed: %v", which, t.window(), err)
	case t.graph.OnError == plan.Fail:
		return t.stop("%s cannot be processed: %v", which, err)
	case which.topic != "" && (which == t.lastBad || which == t.current && t.currentIsBad):
		return nil
	}
	t.lastBad, t.currentIsBad = which, t.currentIsBad || which == t.current
	if t.Tally.Bad++; t.graph.OnError == plan.Continue {
		return nil
	}
	return t.sendDeadLetter(which, err.Error())
}

// sendDeadLetter keeps the record's content if it is at hand, no policy covers it and it fits.
func (t *task) sendDeadLetter(which reference, reason string) error {
	topic := t.graph.layout.Targets[len(t.graph.Outputs)]
	if t.deadLetters == nil {
		topic.Key.Type, topic.Value.Type = string(serde.Detect), string(serde.Detect)
		t.deadLetters = produce.Pinned(topic, t.config.Formats)
	}
	partition, offset := strconv.Itoa(int(which.partition)), strconv.FormatInt(which.offset, 10)
	headers := []kafka.Header{
		{Key: "loupe.topic", Value: []byte(which.topic)}, {Key: "loupe.partition", Value: []byte(partition)},
		{Key: "loupe.offset", Value: []byte(offset)}, {Key: "loupe.reason", Value: []byte(reason)},
	}
	note := value.Text(which.String())
	if which.topic == "" {
		headers, note = headers[3:], value.Text(which.String()+t.window())
	}
	drafts := []produce.Draft{{Key: produce.Part{Value: note}, Value: produce.Part{Value: note}, Kept: headers}}
	if s := t.stored; s != nil && which == t.current && !t.masks.Topic(which.topic).Masked() {
		whole := produce.Draft{Key: produce.Part{Stored: s.Key}, Value: produce.Part{Stored: s.Value}, Lane: s.Partition}
		whole.Kept = append(produce.AppendHeaders(nil, s.Headers), headers...)
		drafts = []produce.Draft{whole, drafts[0]}
	}
	var err error
	for _, draft := range drafts {
		var r kafka.Record
		if r, err = t.deadLetters.Encode(t.ctx, &draft); err == nil {
			return t.write(topic.Name, &r)
		}
	}
	return stream.Failf("%s cannot go to the dead letters: %v", which, err)
}

func (t *task) write(topic string, r *kafka.Record) error {
	return t.send(stream.Record{Topic: topic, Partition: r.Partition, Key: r.Key, Value: r.Value, Headers: r.Headers, Timestamp: r.Timestamp.UnixMilli()})
}

// window names that of the result at hand, if it has one.
func (t *task) window() string {
	if t.result == nil || t.result.End == 0 {
		return ""
	}
	return fmt.Sprintf(" for the window from %s to %s", value.Timestamp(t.result.Start).Text(), value.Timestamp(t.result.End).Text())
}

// trustKey is for work that takes equal keys for one key, and other keys for others.
func (t *task) trustKey(r *eval.Record) error {
	if !r.KeyIsMasked() {
		return nil
	}
	return t.stop("a data policy masks the key of %s, and this processor keeps a table, a join or groups by that key; "+
		"take the key out of the policy, and resume", referenceTo(r))
}
