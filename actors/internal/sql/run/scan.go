package run

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

const (
	// parallelFetches bounds memory: no more responses and decompression buffers are held at once.
	parallelFetches = 8
	firstPause      = 25 * time.Millisecond
	longestPause    = time.Second
)

// scan reads a topic in passes. In a pass, each leader's partitions are read until they end or
// fail. Those that may recover get another pass, with fresh metadata.
type scan struct {
	client   *kafka.Client
	plan     *plan.Plan
	output   *output
	workers  chan *worker  // the idle ones
	patience time.Duration // how long a partition is retried while it makes no progress

	topicID    kafka.TopicID
	partitions []*partition
}

func newScan(client *kafka.Client, p *plan.Plan, limits message.QueryLimits, emit emitFunc) *scan {
	s := &scan{client: client, plan: p, workers: make(chan *worker, parallelFetches), patience: defaultPatience}
	if p.Limit != nil {
		s.output = newOutput(emit, p.Limit.Skip, p.Limit.Count)
	} else {
		s.output = newOutput(emit, 0, limits.Rows)
	}
	for range parallelFetches {
		s.workers <- newWorker(p, limits, s.output)
	}
	return s
}

func (s *scan) run(ctx context.Context) error {
	topic, err := s.client.Topic(ctx, s.plan.Topic)
	if err != nil {
		return err
	}
	s.topicID = topic.ID
	for _, p := range topic.Partitions {
		if reach := s.plan.Narrowing(p.ID); !reach.Empty() {
			s.partitions = append(s.partitions, &partition{id: p.ID, reach: reach})
		}
	}
	pending := slices.Clone(s.partitions)
	s.locate(ctx, topic, pending)
	if s.output.progress.RowLimit == 0 {
		return errEnoughRows
	}
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		if err := s.pass(ctx, pending); err != nil {
			return err
		}
		now := time.Now()
		pending = slices.DeleteFunc(pending, func(p *partition) bool { return !p.deservesRetry(now, s.patience) })
		if len(pending) == 0 {
			return s.verdict(ctx)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
		s.relocate(ctx, pending)
	}
}

// pass returns only the errors that end the whole query. A partition keeps its own.
func (s *scan) pass(ctx context.Context, pending []*partition) error {
	byLeader := map[int32][]*partition{}
	for _, p := range pending {
		if p.readable() {
			byLeader[p.leader] = append(byLeader[p.leader], p)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for leader, queue := range byLeader {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = &PanicError{Cause: fmt.Sprint(cause), Stack: debug.Stack()}
				}
			}()
			return s.readLeader(ctx, leader, queue)
		})
	}
	return group.Wait()
}

// PanicError is a panic on one of a query's goroutines. The stack is for the log, not the user.
type PanicError struct {
	Cause string
	Stack []byte
}

func (e *PanicError) Error() string { return "the query hit an internal error: " + e.Cause }

// verdict returns nil only if every partition was read to its end.
func (s *scan) verdict(ctx context.Context) error {
	if err := incomplete(s.plan.Topic, s.partitions); err != nil {
		return err
	}
	// Offsets are listed by name, and before Kafka 3.1 records are fetched by name too, so a
	// topic can be replaced without any request failing.
	if _, err := s.describeAgain(ctx); errors.Is(err, errRecreated) {
		return fmt.Errorf("read topic %q: %w", s.plan.Topic, err)
	}
	return nil
}

func (s *scan) ranges() []message.OffsetRange {
	var ranges []message.OffsetRange
	for _, p := range s.partitions {
		if p.bounded {
			ranges = append(ranges, message.OffsetRange{Partition: p.id, Begin: p.begin, End: p.end})
		}
	}
	return ranges
}
