// Package sweep reads a whole cluster in one pass, with a request count that follows the
// brokers and not the partitions or the groups, and cuts the result into a share for each
// monitor and tracker.
package sweep

import (
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/samples"
)

// Sweep is one pass over a cluster. It is shared and must not be modified.
type Sweep struct {
	Window
	// Err means that nothing could be read. Only Window and Requests are valid then.
	Err       error
	Requests  int64
	ClusterID string
	Brokers   []message.Broker
	Silent    map[int32]error // why some of them did not answer
	Topics    map[string]*Topic
	Groups    map[string]*Group
	Gaps      message.Gaps
	Unread    Unread
	GroupsErr error // some broker did not list its groups
	// Lags is what the groups actor measured, if it has had its shares early, and otherwise nil.
	Lags samples.Readings
}

// Unread names what Gaps counts.
type Unread struct {
	Partitions map[string]int // how many, by topic
	Groups     []string
}

// Window is when something was read.
type Window struct {
	Began     time.Time
	At        time.Time // when the end offsets were read
	GoodUntil time.Time
}

// Freshness describes a view made from what was read.
func (w Window) Freshness() message.Freshness {
	return message.Freshness{ObservedAt: w.At, GoodUntil: w.GoodUntil}
}

// Topic is a monitor's share. An Err of the kind NotFound is an absence confirmed by name;
// any other means unknown.
type Topic struct {
	Window
	kafka.Topic
	Configs kafka.Configs
	Logs    []Log  // in the order of Partitions
	Trims   []Trim // that this sweep confirmed
	idText  string // ID, spelt once for all the positions in the topic
}

// Log is the extent of a partition.
type Log struct {
	Begin, End int64 // valid only if Err is nil; End is the high watermark
	Err        error
}

// Group is a tracker's share. Its Err means the same as a Topic's.
type Group struct {
	Window
	kafka.Group
	Broker    *message.Broker // the coordinator
	Positions []Position      // in order of topic and partition
}

// Position is a group's place in a partition.
type Position struct {
	kafka.TopicPartition
	TopicID      string
	TopicDeleted bool
	Member       string
	Commit       *int64
	Log          Log // read after the commit was

	// The rest is set only if the commit is below the end.
	Age           message.Age
	NothingToRead bool // only markers and aborted records lie between them
}

// Unknown returns the error for a topic or a group that the sweep has no share for.
func (s *Sweep) Unknown() error {
	if s.Err != nil {
		return s.Err
	}
	return ErrNotIncluded
}

// Delivery hands a sweep to an actor, which answers with what it measured once its index is
// up to date.
type Delivery struct {
	message.Call[samples.Readings]
	Addressee message.Addressee
	*Sweep
}

// To returns the actor that the delivery is for.
func (d *Delivery) To() message.Addressee { return d.Addressee }

var (
	// ErrNotYet is the problem with everything until an actor has had its first sweep.
	ErrNotYet = message.Unavailable.Errorf("the cluster has not been read yet")
	// ErrNotIncluded is the problem with what a sweep neither listed nor asked for.
	ErrNotIncluded = message.Unavailable.Errorf("the last sweep did not include it")
)
