// Package scan reads a topic's committed records, many partitions at once, and hands them to
// visitors without copying them. Start with [Source.Open].
package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/kafka/batch"
	"loupe/actors/internal/memory"
	"loupe/actors/message"
)

const (
	// MostParallel bounds memory: no more responses and decompression buffers are held at once.
	MostParallel = 8
	// defaultPatience outlasts the election that follows a broker's crash, which Kafka notices after 9 s.
	defaultPatience = 15 * time.Second
	firstPause      = 25 * time.Millisecond
	longestPause    = time.Second
)

// Source is a cluster to read from. A scan adjusts its own copy.
type Source struct {
	Client     *kafka.Client
	BatchBytes int64         // limits.recordBatch
	Rate       *rate.Limiter // in bytes, shared by the cluster's scans; nil for no limit

	Meter    *Meter         // may be nil
	Budget   *memory.Budget // nil for no limit
	Parallel int            // fetches at once; zero for MostParallel
	Patience time.Duration  // how long a partition is retried while it makes no progress; zero for 15 s
}

// Meter counts what scans do.
type Meter struct {
	Fetched atomic.Int64 // bytes
	// Covered and ToCover count offsets. A scan that follows has none to cover.
	Covered, ToCover atomic.Int64
}

// NewSource returns the source that all scans of a cluster share.
func NewSource(client *kafka.Client, limits message.QueryLimits) Source {
	s := Source{Client: client, BatchBytes: limits.BatchBytes}
	if limits.FetchRate > 0 {
		s.Rate = rate.NewLimiter(rate.Limit(limits.FetchRate), int(min(limits.FetchRate, largestFetchBytes)))
	}
	return s
}

// Visitor takes the records that one worker reads. It serves one goroutine at a time.
// An error from it ends the read.
type Visitor interface {
	// Visit is given each partition's records in order. r is valid only during the call.
	// After ErrPartitionDone, r counts as unread and the partition is left.
	Visit(log *Log, r *batch.Record) error
	// Flush ends a run of visits from one partition, whose next record may go to another visitor.
	Flush() error
}

// ErrPartitionDone tells a scan that a visitor wants no more of a partition.
var ErrPartitionDone = errors.New("enough of this partition")

// Request says what to read.
type Request struct {
	Narrowing Narrowing // nil for everything
	// Follow goes on past the end of the log, and takes in new partitions from their start.
	Follow bool
	// Located, which may be nil, is called once before the first fetch. A request that follows
	// sees every record that is written after that.
	Located    func() error
	NewVisitor func() (Visitor, error)
}

// Scan is a topic as it was when it was first read. Later reads end where the first found the end.
// It serves one goroutine.
type Scan struct {
	source  Source
	topic   kafka.Topic
	logs    map[int32]*Log
	covered map[int32]message.OffsetRange
	last    map[int32]*partition
	turns   atomic.Int64
}

// Open finds a topic, or fails with NotFound.
func (source Source) Open(ctx context.Context, name string) (*Scan, error) {
	topic, err := source.Client.Topic(ctx, name)
	if err != nil {
		return nil, err
	}
	source.Parallel, source.Patience = cmp.Or(source.Parallel, MostParallel), cmp.Or(source.Patience, defaultPatience)
	source.Meter = cmp.Or(source.Meter, new(Meter))
	return &Scan{source: source, topic: topic, logs: make(map[int32]*Log), covered: make(map[int32]message.OffsetRange)}, nil
}

// Topic returns the topic's layout when it was opened.
func (s *Scan) Topic() kafka.Topic { return s.topic }

// Read visits the records that a request reaches, in passes. In a pass, each partition is read
// until it ends or fails. Those that may recover get another pass, with fresh metadata.
//
// A partition that cannot be read to its end gives an error that names it, once the others have
// been read. No visitor is in use after Read returns.
func (s *Scan) Read(ctx context.Context, request Request) error {
	if request.Narrowing == nil {
		request.Narrowing = Whole
	}
	if request.Follow {
		s.source.Budget.MarkEndless()
	}
	r := newReading(s, request)
	defer r.close()
	s.last = r.partitions
	pending := r.admit(s.topic, request.Narrowing)
	r.locate(ctx, s.topic, pending)
	if request.Located != nil {
		if err := request.Located(); err != nil {
			return err
		}
	}
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		if err := r.pass(ctx, pending); err != nil {
			return err
		}
		now := time.Now()
		troubled := slices.DeleteFunc(slices.Clone(pending), func(p *partition) bool { return p.err == nil })
		retried := slices.DeleteFunc(slices.Clone(troubled), func(p *partition) bool { return !p.deservesRetry(now, s.source.Patience) })
		if pending = retried; request.Follow && len(retried) == len(troubled) {
			pending = slices.DeleteFunc(r.inOrder(), (*partition).finished)
		} else if request.Follow {
			pending = nil // the others never end, so the error cannot wait for them
		}
		if len(pending) == 0 {
			return r.verdict(ctx)
		}
		if len(retried) == 0 {
			pause = firstPause
		} else if err := sleep(ctx, pause); err != nil {
			return err
		}
		pending = r.relocate(ctx, pending)
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// verdict returns nil only if every partition was read to its end.
func (r *reading) verdict(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := incomplete(r.topic.Name, r.inOrder()); err != nil {
		return err
	}
	// Offsets are listed by name, and before Kafka 3.1 records are fetched by name too, so a
	// topic can be replaced without any request failing.
	if _, err := r.describeAgain(ctx); errors.Is(err, errRecreated) {
		return fmt.Errorf("read topic %q: %w", r.topic.Name, err)
	}
	return nil
}

// Logs returns the partitions whose offsets the reads so far have found, in order.
func (s *Scan) Logs() []Log {
	var logs []Log
	for _, id := range slices.Sorted(maps.Keys(s.logs)) {
		logs = append(logs, *s.logs[id])
	}
	return logs
}

// Position returns the offset at which the last read left a partition. It lies past any markers
// and gaps that were crossed. It is valid after an error too, if the partition was located.
func (s *Scan) Position(partition int32) (next int64, located bool) {
	p, ok := s.last[partition]
	if !ok || p.log == nil {
		return 0, false
	}
	return p.next, true
}

// Beginning returns the offset at which the last read began a partition, if it was located.
func (s *Scan) Beginning(partition int32) (offset int64, located bool) {
	if _, located = s.Position(partition); located {
		offset = s.last[partition].begin
	}
	return offset, located
}

// Ranges returns what the reads so far set out to cover.
func (s *Scan) Ranges() []message.OffsetRange {
	var ranges []message.OffsetRange
	for _, id := range slices.Sorted(maps.Keys(s.covered)) {
		ranges = append(ranges, s.covered[id])
	}
	return ranges
}
