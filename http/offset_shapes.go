package http

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"loupe/actors/message"
	"loupe/journal"
)

type offsetMoves struct {
	Group      string       `json:"group"`
	DryRun     bool         `json:"dryRun"`
	Partitions []offsetMove `json:"partitions"`
}

type offsetMove struct {
	Topic     string           `json:"topic"`
	Partition int32            `json:"partition"`
	Old       *int64           `json:"old"`
	New       *int64           `json:"new"`
	Note      message.MoveNote `json:"note,omitempty"`
}

func newOffsetMove(move message.OffsetMove) offsetMove { return offsetMove(move) }

type partitionTarget struct {
	Type   string   `json:"type,omitempty"`
	Offset *integer `json:"offset,omitempty"`
}

func (t *partitionTarget) UnmarshalJSON(data []byte) error {
	type plain partitionTarget
	return decodeTarget(data, (*plain)(t), "type", "offset")
}

type groupTarget struct {
	Type   string    `json:"type"`
	Target resetTime `json:"target,omitempty"`
	Topics []string  `json:"topics,omitempty"`
}

func (t *groupTarget) UnmarshalJSON(data []byte) error {
	type plain groupTarget
	return decodeTarget(data, (*plain)(t), "type", "target", "topics")
}

// decodeTarget refuses other fields, since ignoring one would widen a reset or send it to offset 0.
func decodeTarget[T any](data []byte, into *T, fields ...string) error {
	if err := json.Unmarshal(data, into); err != nil {
		return err
	}
	for key := range gjson.ParseBytes(data).Map() {
		if !slices.Contains(fields, strings.ToLower(key)) {
			return fmt.Errorf("there is no field %.80q; this reset takes %q", key, fields)
		}
	}
	return nil
}

// resetTime is a time as it was written, in a string or as a bare number.
type resetTime string

func (t *resetTime) UnmarshalJSON(data []byte) error {
	*t = resetTime(unwrapped(data))
	return nil
}

// isoLayouts are the spellings of ISO 8601 that RFC 3339 lacks.
var isoLayouts = []string{"2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "20060102T150405Z0700"}

func (t resetTime) parse() (time.Time, error) {
	for _, layout := range isoLayouts {
		if at, err := time.Parse(layout, journal.MendRFC3339(strings.TrimSpace(string(t)))); err == nil {
			return at, nil
		}
	}
	var m moment
	if err := m.UnmarshalText([]byte(t)); err != nil {
		return time.Time{}, message.Invalid.Errorf("target is %.80q, and %w", string(t), err)
	}
	return m.first, nil
}
