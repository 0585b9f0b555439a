package message

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
)

// StreamSettings maps the names in the poll routes to topics: by resource, then by object.
type StreamSettings map[string]map[string]string

// Topic finds names in any letter case. An object that is not mapped is a topic's own name.
func (s StreamSettings) Topic(resource, object string) string {
	for _, r := range spellings(s, resource) {
		for _, o := range spellings(s[r], object) {
			return s[r][o]
		}
	}
	return object
}

// spellings returns the keys that are name but for letter case, the exact one first.
func spellings[V any](named map[string]V, name string) (found []string) {
	for _, key := range slices.Sorted(maps.Keys(named)) {
		if key == name {
			found = slices.Insert(found, 0, key)
		} else if strings.EqualFold(key, name) {
			found = append(found, key)
		}
	}
	return found
}

type toCursors struct{}

func (toCursors) To() Addressee { return Cursors }

// Stream is a topic as an application names it.
type Stream struct {
	Resource, Object string
	// Application is a consumer group. It must be the caller's name, unless that is an admin.
	Application string
}

// Written is the cause with which a response's context ends once all of it was written and flushed.
var Written = errors.New("the response was written") //nolint:staticcheck // it is a cause, and no failure

// Handover is part of a question whose answer is a Delivery.
type Handover struct {
	Keys bool // decode them too
	// Response must end, whatever the answer. Only the cause Written says that the records left.
	Response context.Context
}

// Poll asks for the records that an application has not had yet. No other poll of the same
// application and topic starts until Response has ended.
type Poll struct {
	Call[Delivery]
	toCursors
	Stream
	Handover
	Earliest bool // where to start without a place, instead of at the end
	Commit   bool // move past the records once they are written
}

// ReadStream asks for a partition's records from an offset on. It moves nothing.
type ReadStream struct {
	Call[Delivery]
	toCursors
	Stream
	Handover
	Partition, Offset int64
}

// Delivery is records in order of partition and offset.
type Delivery struct {
	Topic   string
	Records []DeliveredRecord
	Jumps   []string // why a poll did not go on from where the last had stopped
	// Settled closes after Response has ended and what follows from that is done.
	Settled <-chan struct{}
}

// DeliveredRecord is one record of a Delivery.
type DeliveredRecord struct {
	Partition  int32
	Offset     int64
	Timestamp  int64  // Unix milliseconds
	Key, Value []byte // JSON; the key is nil unless it was asked for
	Problem    string // why one of them is shown as bytes
}

// MeasureStream asks for a topic's offsets, fresh from the brokers.
type MeasureStream struct {
	Call[StreamMeasure]
	toCursors
	Stream
	Lag bool // add the application's place
}

// StreamMeasure is a topic's offsets, and an application's place in them.
type StreamMeasure struct {
	Topic, Group string
	Partitions   []OffsetRange   // they end at the high watermark
	Committed    map[int32]int64 // lacks the partitions that have no commit
}

// Waiting counts the offsets of a partition that are still there to be read. It is unknown without a commit.
func (m StreamMeasure) Waiting(p OffsetRange) (count int64, known bool) {
	committed, known := m.Committed[p.Partition]
	return max(0, p.End-max(committed, p.Begin)), known
}

// Place is an offset in a partition.
type Place struct {
	Topic             string
	Partition, Offset int64
}

// CommitStream moves an application past the records that it has processed, and answers with
// their topic and the offsets that it will read next. A place's topic may be empty.
type CommitStream struct {
	Call[[]Place]
	toCursors
	Stream
	Processed []Place
}

// CommitGroup sets the offsets that a group will read next. Unless the caller is an admin, the
// group must have their name, or no commits but theirs.
type CommitGroup struct {
	Call[Done]
	toCursors
	Group string
	Next  []Place
}

// GetCommits asks for the offsets that a group will read next in a topic, by partition.
type GetCommits struct {
	Call[map[int32]int64]
	toCursors
	Group, Topic string
}
