package sweep

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/kafka/batch"
	"loupe/actors/message"
)

// Offsets alone cannot say whether a gap holds anything to read, nor how old it is if it is
// older than the timeline. For those a sweep peeks at the log: one fetch per broker, at most
// one place per partition, and no more than probeBytes. It keeps no record content.
const (
	probeBytes = 4 << 20
	// A batch that does not fit is not sent at all, so a partition's share grows until one does.
	firstShare = 64 << 10
	// markerGap is the largest gap that gets priority as possibly holding only markers.
	markerGap = 16
	// probeBackoff is the pause after a failed peek, most often for want of the Read ACL.
	probeBackoff = time.Minute
)

// place is an offset that some group will read next.
type place struct {
	kafka.TopicPartition
	topicID kafka.TopicID
	offset  int64
}

// peek is what is known of the log from a place on.
type peek struct {
	place
	leader int32
	end    int64 // the partition's end in this sweep
	wanted bool  // in this sweep

	tried     time.Time
	notBefore time.Time
	share     int32 // bytes to ask for
	emptyTo   int64 // nothing to read from the place up to here
	found     bool  // a record, with this timestamp
	timestamp int64
}

type prober struct {
	batchBytes int64
	peeks      map[place]*peek
}

// date works out, for every commit below its end, how long the next record has waited.
func (w *Sweeper) date(ctx context.Context, client *kafka.Client, s *Sweep) {
	type waiting struct {
		position *Position
		peek     *peek
		line     timeline
	}
	r := &w.probes
	peeks := make(map[place]*peek, len(r.peeks))
	all := make([]waiting, 0, len(r.peeks))
	shares := make(map[kafka.TopicPartition]int32) // a group that moves is at a new place each time
	for _, p := range r.peeks {
		if p.share > firstShare {
			shares[p.TopicPartition] = max(shares[p.TopicPartition], p.share)
		}
		if s.position(p.TopicPartition).lost() { // learning it all again would take many sweeps
			p.wanted, peeks[p.place] = false, p
		}
	}
	for _, group := range s.Groups {
		for i := range group.Positions {
			p := &group.Positions[i]
			if p.Commit == nil || p.Log.Err != nil || *p.Commit >= p.Log.End {
				continue
			}
			topic := s.Topics[p.Topic]
			at := place{p.TopicPartition, topic.ID, max(*p.Commit, p.Log.Begin)}
			known := cmp.Or(r.peeks[at], peeks[at])
			if known == nil {
				known = &peek{place: at, emptyTo: at.offset, share: max(shares[at.TopicPartition], firstShare)}
			}
			known.leader, known.end = topic.Partitions[p.Partition].Leader, p.Log.End
			line := w.past[p.Topic].partitions[p.Partition]
			_, within := line.writtenAt(at.offset)
			known.wanted = !known.found && known.emptyTo < known.end && (!within || line.idle())
			peeks[at], all = known, append(all, waiting{p, known, line})
		}
	}
	r.peeks = peeks
	r.run(ctx, client, s.At)
	for _, w := range all {
		w.position.Age, w.position.NothingToRead = w.peek.age(w.line, s.At)
	}
}

func (p *peek) age(line timeline, now time.Time) (age message.Age, nothingToRead bool) {
	if p.emptyTo >= p.end {
		return message.Age{Basis: message.AgeObserved}, true
	}
	written, within := line.writtenAt(p.emptyTo)
	basis := message.AgeAtLeast
	if within {
		basis = message.AgeObserved
	} else if stamped := time.UnixMilli(p.timestamp); p.found && p.timestamp > 0 && !stamped.After(written) {
		// A later stamp contradicts what we saw, so the producer's clock is wrong.
		written, basis = stamped, message.AgeTimestamp
	}
	return message.Age{Duration: max(now.Sub(written), 0), Basis: basis}, false
}

func (r *prober) run(ctx context.Context, client *kafka.Client, now time.Time) {
	var queue []*peek
	for _, p := range r.peeks {
		if p.wanted && !now.Before(p.notBefore) {
			queue = append(queue, p)
		}
	}
	slices.SortFunc(queue, func(p, q *peek) int {
		return cmp.Or(
			p.tried.Compare(q.tried),
			cmp.Compare(min(p.end-p.emptyTo, markerGap), min(q.end-q.emptyTo, markerGap)),
			strings.Compare(p.Topic, q.Topic), cmp.Compare(p.offset, q.offset))
	})
	byLeader := make(map[int32][]place)
	budget := make(map[int32]int32)
	taken := make(map[kafka.TopicPartition]bool)
	for _, p := range queue {
		if !taken[p.TopicPartition] && budget[p.leader]+p.share <= probeBytes {
			taken[p.TopicPartition] = true
			budget[p.leader] += p.share
			byLeader[p.leader] = append(byLeader[p.leader], p.place)
		}
	}
	type fetched = *kmsg.FetchResponseTopicPartition
	answers := kafka.PerBroker(byLeader, func(leader int32, places []place) map[place]fetched {
		return r.fetch(ctx, client, leader, places, now)
	})
	decoder := batch.Decoder{MaxBytes: r.batchBytes}
	for at, partition := range answers {
		if err := r.peeks[at].read(&decoder, partition); err != nil {
			r.peeks[at].notBefore = now.Add(probeBackoff)
		}
	}
}

func (r *prober) fetch(ctx context.Context, client *kafka.Client, leader int32, places []place, now time.Time) map[place]*kmsg.FetchResponseTopicPartition {
	from := make([]kafka.FetchFrom, len(places))
	for i, at := range places {
		p := r.peeks[at]
		from[i] = kafka.FetchFrom{TopicPartition: at.TopicPartition, TopicID: at.topicID, Offset: p.emptyTo, MaxBytes: p.share}
		p.tried = now
	}
	fetched, _ := client.Fetch(ctx, leader, kafka.FetchRequest{From: from, MaxBytes: probeBytes}) // the next sweep tries again
	answers := make(map[place]*kmsg.FetchResponseTopicPartition)
	for _, at := range places {
		if partition := fetched[at.TopicPartition]; partition != nil {
			answers[at] = partition
		}
	}
	return answers
}

func (p *peek) read(decoder *batch.Decoder, partition *kmsg.FetchResponseTopicPartition) error {
	if err := kafka.ErrorFor(partition.ErrorCode, nil); err != nil {
		return err
	}
	from := p.emptyTo
	next, err := decoder.Decode(partition, from, p.end, func(record *batch.Record) bool {
		p.found, p.timestamp, p.emptyTo = true, record.Timestamp, record.Offset
		return false
	})
	if err != nil || p.found {
		return err
	}
	if p.emptyTo = max(next, from); next <= from && from < partition.LastStableOffset {
		p.share = min(4*p.share, probeBytes)
	}
	return nil
}
