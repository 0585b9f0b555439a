package run

import (
	"context"
	"slices"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
)

const (
	// Fetches start small, so that a small LIMIT downloads little, and double from there.
	firstFetchBytes   = 32 << 10
	largestFetchBytes = 4 << 20
	// partitionsPerFetch spares a broker from looking at partitions for which there is no room.
	partitionsPerFetch = 128
)

// readLeader fetches from one broker until each partition in the queue has ended or failed.
func (s *scan) readLeader(ctx context.Context, leader int32, queue []*partition) error {
	for size := int32(firstFetchBytes); len(queue) > 0; size = min(2*size, largestFetchBytes) {
		asked := min(len(queue), partitionsPerFetch)
		served, waiting, err := s.fetch(ctx, leader, size, queue[:asked])
		if err != nil {
			return err
		}
		// A broker fills partitions in order, so those that it served go to the back.
		queue = slices.DeleteFunc(slices.Concat(waiting, queue[asked:], served), func(p *partition) bool { return !p.readable() })
	}
	return nil
}

// fetch makes one request and sorts the partitions by whether it moved them on.
func (s *scan) fetch(ctx context.Context, leader, size int32, asked []*partition) (served, waiting []*partition, err error) {
	var w *worker
	select {
	case w = <-s.workers:
		defer func() { s.workers <- w }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	from := make([]kafka.FetchFrom, len(asked))
	for i, p := range asked {
		from[i] = kafka.FetchFrom{TopicPartition: s.nameOf(p), TopicID: s.topicID, Offset: p.next, MaxBytes: size}
	}
	fetched, fetchErr := s.client.Fetch(ctx, leader, size, from)
	for _, p := range asked {
		before := p.next
		response, answered := fetched[s.nameOf(p)]
		if p.err = fetchErr; answered {
			p.err = kafka.ErrorFor(response.ErrorCode, nil)
		}
		if answered && p.err == nil && len(response.RecordBatches) > 0 {
			if err := w.process(ctx, p, response); err != nil {
				return nil, nil, err
			}
		}
		if p.next > before {
			served = append(served, p)
		} else {
			waiting = append(waiting, p)
		}
	}
	if len(served) == 0 {
		markStalled(waiting)
	}
	return served, waiting, ctx.Err()
}

// markStalled sets partitions aside after an empty response. That never means the end: a quota,
// a new leader that is catching up and a slow read from remote storage all give one.
func markStalled(partitions []*partition) {
	for _, p := range partitions {
		if p.err == nil {
			p.err = message.Unavailable.Errorf("the broker sends nothing from offset %d, though the log reached %d", p.next, p.end)
		}
	}
}
