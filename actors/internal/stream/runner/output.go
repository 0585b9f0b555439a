package runner

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"loupe/actors/internal/stream"
)

// Records on their way to Kafka are copied into a few slabs, which are reused once all their
// records are acknowledged. That bounds the memory, and allocates nothing for a record.
const (
	slabs       = 16
	slabBytes   = 256 << 10
	slabRecords = 1024
)

// output is a stream.Output. It begins a transaction when there is something to put in one.
type output struct {
	session *session
	topics  map[string]bool
	refusal atomic.Pointer[error] // the first record's that failed; nothing may be committed after it

	watch    *time.Timer // ends the session if the open transaction outlives its timeout; nil if there is none
	producer producer    // that began it

	slab *slab
	free chan *slab
	made int
}

type producer struct {
	id    int64
	epoch int16
}

type slab struct {
	records []kgo.Record
	headers []kgo.RecordHeader
	bytes   []byte
	// unsettled goes down with each answer, and up only when the slab is full. So only the last of
	// these brings it to zero.
	unsettled atomic.Int64
	answered  func(*kgo.Record, error)
}

func newOutput(s *session) *output {
	return &output{session: s, topics: map[string]bool{}, free: make(chan *slab, slabs)}
}

func (o *output) open() bool { return o.watch != nil }

func (o *output) begin() (err error) {
	if o.open() {
		return nil
	}
	s := o.session
	o.watch = time.AfterFunc(s.timeout(), func() { s.end(errSlow) })
	if err = s.group.Begin(); err == nil {
		o.producer.id, o.producer.epoch, err = s.kafka.ProducerID(s.ctx)
	}
	if err != nil {
		return fmt.Errorf("begin a transaction: %w", err)
	}
	return nil
}

func (o *output) stopWatch() {
	if o.open() {
		o.watch.Stop()
		o.watch = nil
	}
}

func (o *output) err() error {
	if refusal := o.refusal.Load(); refusal != nil {
		return *refusal
	}
	return nil
}

func (o *output) refuse(err error) error {
	o.refusal.CompareAndSwap(nil, &err)
	return o.err()
}

func (o *output) Send(r *stream.Record) error { return o.send(r, nil) }

// send sets written, if it is given, to the record's offset by the time that the client is flushed.
func (o *output) send(r *stream.Record, written *int64) error {
	if err := o.prepare(r); err != nil {
		return o.refuse(err)
	}
	b := o.slab
	first := len(b.headers)
	for _, h := range r.Headers {
		b.headers = append(b.headers, kgo.RecordHeader{Key: strings.Clone(h.Key), Value: b.keep(h.Value)})
	}
	b.records = append(b.records, kgo.Record{
		Topic: r.Topic, Partition: r.Partition, Timestamp: time.UnixMilli(r.Timestamp),
		Key: b.keep(r.Key), Value: b.keep(r.Value), Headers: b.headers[first:len(b.headers):len(b.headers)],
	})
	answered := b.answered
	if written != nil {
		answered = func(r *kgo.Record, err error) {
			*written = r.Offset
			b.answered(r, err)
		}
	}
	o.session.kafka.Produce(context.Background(), &b.records[len(b.records)-1], answered)
	return nil
}

// prepare makes sure of a transaction, the topic, and room in the slab.
func (o *output) prepare(r *stream.Record) error {
	if err := o.err(); err != nil {
		return err
	}
	if !o.topics[r.Topic] {
		if err := o.session.meet(r.Topic); err != nil {
			return err
		}
		o.topics[r.Topic] = true
	}
	if err := o.begin(); err != nil {
		return err
	}
	size := len(r.Key) + len(r.Value)
	for _, h := range r.Headers {
		size += len(h.Value)
	}
	if b := o.slab; b != nil {
		if len(b.records) < slabRecords && len(b.bytes)+size <= cap(b.bytes) {
			return nil
		}
		o.slab = nil
		o.settle(b, int64(len(b.records)))
	}
	if len(o.free) == 0 && o.made < slabs {
		o.made++
		o.free <- o.newSlab()
	}
	select {
	case <-o.session.ctx.Done():
		return context.Cause(o.session.ctx)
	case b := <-o.free:
		if size > cap(b.bytes) || cap(b.bytes) > max(2*size, slabBytes) {
			b.bytes = make([]byte, max(size, slabBytes))
		}
		b.records, b.headers, b.bytes = b.records[:0], b.headers[:0], b.bytes[:0]
		o.slab = b
		return o.err()
	}
}

func (o *output) newSlab() *slab {
	b := &slab{records: make([]kgo.Record, 0, slabRecords), bytes: make([]byte, 0, slabBytes)}
	b.answered = func(r *kgo.Record, err error) {
		if err != nil && o.err() == nil {
			_ = o.refuse(o.session.writeError(r.Topic, r.Partition, err))
		}
		o.settle(b, -1)
	}
	return b
}

func (o *output) settle(b *slab, change int64) {
	if b.unsettled.Add(change) == 0 {
		o.free <- b
	}
}

// keep copies content, and keeps null apart from empty.
func (b *slab) keep(content []byte) []byte {
	if content == nil {
		return nil
	}
	b.bytes = append(b.bytes, content...)
	return b.bytes[len(b.bytes)-len(content):]
}
