package http

import (
	"bytes"
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"loupe/actors/message"
)

// anyJSON is a record's key or value, as it is.
type anyJSON []byte

func (j anyJSON) MarshalJSON() ([]byte, error) { return j, nil }

// streamEvent has only the fields of the Streams API unless more are asked for, since a strict
// client fails on others.
type streamEvent struct {
	Object    string  `json:"object"`
	Topic     string  `json:"topic"`
	Partition int32   `json:"partition"`
	Offset    int64   `json:"offset"`
	Record    anyJSON `json:"record"`
	Key       anyJSON `json:"key,omitempty"`
	Timestamp *int64  `json:"timestamp,omitempty"`
	Error     string  `json:"error,omitempty"`
}

func newStreamEvent(object, topic string, r message.DeliveredRecord) streamEvent {
	e := streamEvent{Object: object, Topic: topic, Partition: r.Partition, Offset: r.Offset, Record: r.Value, Key: r.Key, Error: r.Problem}
	if r.Key != nil {
		e.Timestamp = &r.Timestamp
	}
	return e
}

type streamStats struct {
	Object    string           `json:"object"`
	Topic     string           `json:"topic"`
	Total     int64            `json:"total"`
	CountData []partitionCount `json:"countData"`
}

type partitionCount struct {
	Partition   int32 `json:"partition"`
	BeginOffset int64 `json:"beginOffset"`
	EndOffset   int64 `json:"endOffset"`
	Total       int64 `json:"total"`
}

func newStreamStats(object string, measure message.StreamMeasure) streamStats {
	stats := streamStats{Object: object, Topic: measure.Topic}
	for _, p := range measure.Partitions {
		stats.CountData = append(stats.CountData, partitionCount{Partition: p.Partition, BeginOffset: p.Begin, EndOffset: p.End, Total: p.End - p.Begin})
		stats.Total += p.End - p.Begin
	}
	return stats
}

// streamLag has null for what is unknown.
type streamLag struct {
	streamStats
	GroupName    string             `json:"groupName"`
	Lag          *int64             `json:"lag"`
	LagPercent   *percentage        `json:"lagPercent"`
	LagIsPartial bool               `json:"lagIsPartial,omitempty"` // some partitions have a commit, and some none
	LagData      []partitionWaiting `json:"lagData"`
}

type partitionWaiting struct {
	Partition     int32  `json:"partition"`
	CurrentOffset *int64 `json:"currentOffset"`
	EndOffset     int64  `json:"endOffset"`
	Lag           *int64 `json:"lag"`
}

func newStreamLag(object string, measure message.StreamMeasure) streamLag {
	lag := streamLag{streamStats: newStreamStats(object, measure), GroupName: measure.Group}
	var sum int64
	known := 0
	for _, p := range measure.Partitions {
		row := partitionWaiting{Partition: p.Partition, EndOffset: p.End}
		if waiting, ok := measure.Waiting(p); ok {
			row.CurrentOffset, row.Lag = new(measure.Committed[p.Partition]), &waiting
			sum, known = sum+waiting, known+1
		}
		lag.LagData = append(lag.LagData, row)
	}
	if known > 0 {
		share := big.NewRat(sum, max(lag.Total, 1))
		percent, _ := share.Mul(share, big.NewRat(100, 1)).Float64()
		lag.Lag, lag.LagPercent, lag.LagIsPartial = &sum, new(percentage(percent)), known < len(measure.Partitions)
	}
	return lag
}

// percentage always has a point, as in the Streams API's sample.
type percentage float64

func (p percentage) MarshalJSON() ([]byte, error) {
	number := strconv.FormatFloat(float64(p), 'f', -1, 64)
	if !strings.Contains(number, ".") {
		number += ".0"
	}
	return []byte(number), nil
}

// givenPlace ignores other fields, so that a record can be handed back as it came.
type givenPlace struct {
	Topic     string   `json:"topic,omitempty"`
	Partition *integer `json:"partition"`
	Offset    *integer `json:"offset"`
}

// commitBody is a list of places, an object that holds such a list, or one place.
type commitBody struct {
	Offsets   []givenPlace `json:"offsets,omitempty"`
	Commits   []givenPlace `json:"commits,omitempty"`
	Topic     string       `json:"topic,omitempty"`
	Partition *integer     `json:"partition,omitempty"`
	Offset    *integer     `json:"offset,omitempty"`
}

func (b *commitBody) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &b.Offsets)
	}
	type object commitBody
	return json.Unmarshal(data, (*object)(b))
}

func (b commitBody) places() ([]message.Place, error) {
	given := slices.Concat(b.Offsets, b.Commits)
	if b.Partition != nil || b.Offset != nil || b.Offsets == nil && b.Commits == nil {
		given = append(given, givenPlace{Partition: b.Partition, Offset: b.Offset})
	}
	places := make([]message.Place, len(given))
	for i, p := range given {
		if p.Partition == nil || p.Offset == nil {
			return nil, message.Invalid.Errorf(`nothing was committed: expected a list of {"partition", "offset"}, and entry %d lacks one of them`, i+1)
		} else if p.Topic == "" {
			p.Topic = b.Topic
		}
		places[i] = message.Place{Topic: p.Topic, Partition: int64(*p.Partition), Offset: int64(*p.Offset)}
	}
	return places, nil
}

type committed struct {
	Topic         string `json:"topic"`
	Partition     int64  `json:"partition"`
	CurrentOffset int64  `json:"currentOffset"` // the next to be polled
}
