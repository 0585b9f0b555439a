// Package stream is the contract between what a processor computes (package flow) and what runs it
// on Kafka (package runner). Start with [Topology] and [Task].
package stream

import (
	"context"
	"fmt"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sql/eval"
	"loupe/journal/event"
)

// Topology is a processor cut at its shuffles. No topic is an input of two stages.
type Topology struct {
	Group          string // the consumer group
	Stages         []Stage
	Internal       []event.InternalTopic // changelogs and repartition topics
	CommitInterval time.Duration
}

// Stage is work that needs no shuffle. It has one task for each partition number of its inputs.
type Stage struct {
	Name   string
	Inputs []Input
	// Partitions is how many each input must have, or zero if any number will do.
	Partitions int32
	Changelog  string // empty for a stage without state
	// NewTask is called once the store is restored, and again after each abort.
	NewTask func(ctx context.Context, with Tools) (Task, error)
}

// Input is a topic that a stage reads.
type Input struct {
	Topic       string
	Repartition bool // its records may be deleted once they are committed
	// Original is how many partitions a source had at creation, if known. Only later ones may lack an offset.
	Original int32
}

// Tools is what a task works with.
type Tools struct {
	Partition int32
	Store     Store // nil for a stage without state
	Output    Output
	Tally     *Tally // for the open transaction; the task counts all but Read
}

// Task processes one partition of each of a stage's inputs, on one goroutine. An input is named by
// its index. After an error the task is dropped: a *Failure stops the processor, and any other is retried.
type Task interface {
	// Process takes a record that is valid only during the call.
	Process(input int, r *eval.Stored) error
	// Reached says that nothing before offset remains to be processed. It is called for each input
	// at the start, and whenever the position has moved, over transaction markers too.
	Reached(input int, offset int64) error
	// Held reports whether an input must wait, as a stream does while its table loads.
	Held(input int) bool
	// Flush sends and stores what the task has kept back. It comes before each commit.
	Flush() error
	// Pending is roughly how many bytes wait for Flush. A runner commits early to bound them.
	Pending() int64
}

// Record is a record to write.
type Record struct {
	Topic      string
	Partition  int32
	Key, Value []byte // nil is null
	Headers    []kafka.Header
	Timestamp  int64 // Unix milliseconds
}

// Output writes records in the open transaction.
type Output interface {
	// Send keeps neither r nor its bytes.
	Send(r *Record) error
}

// Store is a task's ordered state. Its changes reach the changelog in the open transaction.
// It keeps none of the slices that it is given.
type Store interface {
	// Get returns nil if the key is absent. The bytes last until the next call on the store.
	Get(key []byte) ([]byte, error)
	// Put takes a value that is not empty.
	Put(key, value []byte) error
	Delete(key []byte) error
	// Scan visits the keys from from up to but not including to, in order, uncommitted ones too.
	// visit must not use the store or keep its arguments.
	Scan(from, to []byte, visit func(key, value []byte) (more bool)) error
}

// Failure is an error that trying again would not mend. Its text never quotes a record.
type Failure struct {
	Reason string
	// Clean means that the call sent and stored nothing, so what came before it may be committed.
	Clean bool
}

func (f *Failure) Error() string { return f.Reason }

// Failf returns a *Failure that is not Clean.
func Failf(format string, args ...any) error {
	return &Failure{Reason: fmt.Sprintf(format, args...)}
}
