package schema

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"loupe/actors/internal/kafka/batch"
	"loupe/actors/internal/scan"
)

const (
	sampledPartitions = 4 // in one round
	perPartition      = 8
	sampleSize        = 16
	enoughValues      = 5
	// sampleBytes bounds what one detection copies, since it is outside the queries' budgets.
	sampleBytes = 32 << 20
	// Tombstones, markers and aborted records take offsets too, so each round that finds too few
	// values looks further back.
	widening, widestWindow = 16, 1 << 15
)

// specimen is a copy of one record's key or value.
type specimen struct {
	data      []byte
	headers   headers
	timestamp int64
}

type headers map[string][]byte

func (h headers) Header(name string) []byte { return h[name] }

// sample holds some of a topic's newest keys and values, newest first. None is null or empty.
type sample struct{ keys, values []specimen }

// takeSample returns what it did find, even with an error.
func takeSample(ctx context.Context, topic *scan.Scan) (taken sample, err error) {
	s := &sampler{floors: make(map[int32]int64), more: true}
	for s.window = perPartition; s.window <= widestWindow && s.more && len(taken.values) < enoughValues && err == nil; s.window *= widening {
		s.chosen, s.more = make(map[int32]*sample), false
		err = topic.Read(ctx, scan.Request{Narrowing: s.narrow, NewVisitor: func() (scan.Visitor, error) { return s, nil }})
		for _, found := range s.chosen {
			taken.keys, taken.values = newest(taken.keys, found.keys), newest(taken.values, found.values)
		}
	}
	return taken, err
}

func newest(kept, more []specimen) []specimen {
	slices.Reverse(more) // so that among equal timestamps the higher offset comes first
	kept = append(kept, more...)
	slices.SortStableFunc(kept, func(a, b specimen) int { return cmp.Compare(b.timestamp, a.timestamp) })
	return kept[:min(len(kept), sampleSize)]
}

// sampler reads a few partitions backwards, a window at a time. Its scan must have one worker.
type sampler struct {
	window int64
	floors map[int32]int64   // the lowest offset that earlier rounds read
	chosen map[int32]*sample // this round's partitions, and their last records in order
	copied int               // bytes
	more   bool              // something is left for another round
}

func (s *sampler) narrow(log scan.Log) scan.Reach {
	if !log.Located {
		return scan.Whole(log)
	}
	top, begun := s.floors[log.Partition]
	if !begun {
		top = log.End
	}
	from := top
	if top > log.Begin && len(s.chosen) < sampledPartitions {
		from, s.chosen[log.Partition] = max(log.Begin, top-s.window), new(sample)
	}
	s.floors[log.Partition], s.more = from, s.more || from > log.Begin
	return scan.Reach{From: from, To: top}
}

func (s *sampler) Visit(log *scan.Log, r *batch.Record) error {
	size := len(r.Key) + len(r.Value)
	if s.copied+size > sampleBytes {
		return nil
	}
	s.copied += size
	copied := make(headers)
	for name, value := range r.Headers() {
		copied[string(name)] = bytes.Clone(value)
	}
	add := func(to []specimen, data []byte) []specimen {
		if len(data) == 0 {
			return to
		} else if len(to) == perPartition {
			to = slices.Delete(to, 0, 1)
		}
		return append(to, specimen{bytes.Clone(data), copied, r.Timestamp})
	}
	found := s.chosen[log.Partition]
	found.keys, found.values = add(found.keys, r.Key), add(found.values, r.Value)
	return nil
}

func (*sampler) Flush() error { return nil }
