package message

import (
	"slices"
	"time"

	"loupe/journal/event"
)

type toGroups struct{}

func (toGroups) To() Addressee { return Groups }

// ListGroups asks for groups in order of id.
type ListGroups struct {
	Call[Paged[*GroupView]]
	toGroups
	Topic string // if set, only the groups that read it
	Page  Page
}

// GroupsByTopic asks for the groups that read each topic, in order of id.
type GroupsByTopic struct {
	Call[Readers]
	toGroups
	Only []string // the topics to answer for, unless it is nil
}

// Readers holds the groups that read each topic.
type Readers struct {
	ByTopic map[string][]*GroupView
	Problem string // why some may be missing
}

// Of returns the groups that read a topic, and not those last seen on an earlier one of its name.
func (r Readers) Of(topic *TopicView) []*GroupView {
	return slices.DeleteFunc(slices.Clone(r.ByTopic[topic.Name]), func(g *GroupView) bool {
		return slices.ContainsFunc(g.Topics, func(t TopicLag) bool { return t.Topic == topic.Name && t.TopicID != "" && t.TopicID != topic.ID })
	})
}

// GetGroup asks for one group.
type GetGroup struct {
	Call[*GroupView]
	toGroups
	ID string
}

// NoSuchGroup is the error for a group that does not exist.
func NoSuchGroup(id string) error { return NotFound.Errorf("group %q does not exist", id) }

// GroupView is a group as last seen.
type GroupView struct {
	Freshness
	ID           string
	Type         string            // classic, consumer, share...
	ProtocolType string            // consumer, connect...
	State        string            // as Kafka spells it; empty if it was never seen
	Status       event.GroupStatus // empty until it could be judged
	Active       bool
	Coordinator  *Broker
	Members      []Member
	Lag          Lag
	Topics       []TopicLag // in order of name
}

// Member is one client in a group.
type Member struct {
	ID, InstanceID, ClientID, Host string
}

// Lag sums up the partitions whose lag is known. Its numbers are valid only if Known.
type Lag struct {
	Known           bool
	Total, Min, Max int64
	Age             Age  // of the oldest unread record
	Partial         bool // some partition could not be measured, so Total is a lower bound
}

// TopicLag is a group's place in one topic.
type TopicLag struct {
	Topic      string
	TopicID    string
	Status     event.GroupStatus // by this topic's partitions alone; empty until they could be judged
	Lag        Lag
	Partitions []PartitionLag
}

// PartitionLag is a group's place in one partition.
type PartitionLag struct {
	Partition int32
	Member    string // the member that it is assigned to, if any
	Commit    *int64
	End       *int64 // the high watermark
	Records   *int64 // nil if unknown; Note says why
	Age       Age    // valid only if Records is set
	// CatchUp is how long the lag will last at its recent pace, or nil if it is not shrinking.
	CatchUp *time.Duration
	Note    LagNote
	Problem string // with LagUnavailable
}

// Age is how long the oldest unread record has waited.
type Age struct {
	Duration time.Duration
	Basis    AgeBasis
}

// AgeBasis says where an age comes from.
type AgeBasis string

// The sources of an age.
const (
	AgeObserved  AgeBasis = "observed"         // Loupe saw the partition's end pass the offset
	AgeTimestamp AgeBasis = "record_timestamp" // older than Loupe's samples; the record's own time
	AgeAtLeast   AgeBasis = "at_least"         // older than Loupe's samples; a lower bound
)

// LagNote explains a lag that is unknown or is not what it seems.
type LagNote string

// The notes on a partition's lag.
const (
	LagNoCommit       LagNote = "no_commit"
	LagMarkersOnly    LagNote = "markers_only" // the gap holds nothing to read
	LagPastEnd        LagNote = "commit_past_end"
	LagBeforeStart    LagNote = "commit_before_start" // unread records were deleted
	LagTopicDeleted   LagNote = "topic_deleted"
	LagTopicRecreated LagNote = "topic_recreated" // the commit belongs to an earlier topic of that name
	LagUnavailable    LagNote = "unavailable"
)

// Whole reports whether the totals can be charted and alerted on.
func (l Lag) Whole() bool { return l.Known && !l.Partial }
