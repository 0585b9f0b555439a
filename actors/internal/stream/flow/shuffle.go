package flow

import (
	"encoding/binary"
	"errors"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream"
)

// The kinds of parcel. Repartition topics hold them, so they never change.
const (
	parcelRow      = 1
	parcelDeletion = 2
	parcelKeyless  = 3 // a row that can have no partner
	parcelMark     = 4 // its time is the partition that has loaded
)

var errDamaged = stream.Failf("the processor's state is damaged")

// parcel is what one operator hands to the next, within a task or through a repartition topic.
type parcel struct {
	kind      byte
	time      int64
	key, data []byte
}

func (p *parcel) append(dst []byte) []byte {
	return append(appendBytes(binary.AppendVarint(append(dst, p.kind), p.time), p.key), p.data...)
}

func (p *parcel) read(data []byte) bool {
	if len(data) == 0 || data[0] < parcelRow || data[0] > parcelMark {
		return false
	}
	r := value.Reader{Rest: data[1:]}
	p.kind, p.time, p.key = data[0], r.Int(), readBytes(&r)
	p.data = r.Rest
	return r.Err == nil
}

// appendBytes keeps nil apart from empty.
func appendBytes(dst, data []byte) []byte {
	if data == nil {
		return binary.AppendVarint(dst, -1)
	}
	return append(binary.AppendVarint(dst, int64(len(data))), data...)
}

func readBytes(r *value.Reader) (data []byte) {
	if size := r.Int(); size != -1 && r.Require(0 <= size && size <= int64(len(r.Rest))) {
		data, r.Rest = r.Rest[:size:size], r.Rest[size:]
	}
	return data
}

// outlet delivers parcels to the task that has their key.
type outlet struct {
	task       *task
	to         *site // nil if that is always this task
	deliver    func(*parcel) error
	partitions []int
	parcel     parcel
	encoded    []byte
	now        int64
}

func (t *task) newOutlet(to *site, deliver func(*parcel) error) *outlet {
	o := &outlet{task: t, to: to, deliver: deliver}
	if to != nil && t.runs(to) {
		t.inputs[to.index].receive = deliver
	}
	if to != nil && t.runs(to.from) {
		for id := range int(to.partitions) {
			o.partitions = append(o.partitions, id)
		}
		t.outlets = append(t.outlets, o)
	}
	return o
}

// post sends p to the task of a key. Without one, any task will do.
func (o *outlet) post(by []byte, p parcel) error {
	if o.parcel = p; o.to == nil {
		o.task.touched = true
		return o.deliver(&o.parcel)
	} else if len(by) == 0 {
		return o.send(o.task.Partition%o.to.partitions, p.time)
	}
	return o.send(kafka.PartitionFor(by, o.partitions), p.time)
}

func (o *outlet) mark() error {
	o.parcel = parcel{kind: parcelMark, time: int64(o.task.Partition)}
	for partition := range o.to.partitions {
		if err := o.send(partition, 0); err != nil {
			return err
		}
	}
	return nil
}

// send stamps the record with its event time, by which runners order inputs, if a broker would accept that.
func (o *outlet) send(partition int32, at int64) error {
	if at > o.now {
		o.now = time.Now().UnixMilli()
	}
	o.encoded = o.parcel.append(o.encoded[:0])
	return o.task.send(stream.Record{Topic: o.to.topic, Partition: partition, Value: o.encoded, Timestamp: max(0, min(at, o.now))})
}

func (t *task) receive(from *site, stored *eval.Stored) error {
	in, err := &t.inputs[from.index], errDamaged
	if t.touched = true; in.parcel.read(stored.Value) {
		if in.parcel.kind == parcelMark {
			err = t.noteMark(from, in.parcel.time)
		} else {
			err = in.receive(&in.parcel)
		}
	}
	if err != nil && errors.Is(err, errDamaged) {
		return stream.Failf("%s, or the state that it meets, is not what this processor wrote", reference{from.topic, stored.Partition, stored.Offset})
	}
	return err
}
