package flow

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/mask"
	"loupe/actors/internal/produce"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/stream/state"
)

// largestRow leaves room for what a store and a broker add.
const largestRow = state.MaxRecordBytes - 10_000

var errTooLarge = fmt.Errorf("a join or a group keeps at most %d bytes of a record", largestRow)

// headerList is headers that are not those of a stored record.
type headerList []kafka.Header

// NoHeaders is the short cut that produce.AppendHeaders looks for.
func (l headerList) NoHeaders() bool { return len(l) == 0 }

func (l headerList) Header(name string) []byte {
	for _, h := range slices.Backward(l) {
		if h.Key == name {
			return h.Value
		}
	}
	return nil
}

func (l headerList) Headers() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, data []byte) bool) {
		for _, h := range l {
			if !yield([]byte(h.Key), h.Value) {
				return
			}
		}
	}
}

// appendStamp begins a row with the tag of the policies in force, and with where it came from.
func (g *graph) appendStamp(dst []byte, tag int64, r *eval.Record) []byte {
	for _, n := range [...]int64{tag, int64(g.sourceIndex(r.Topic)), int64(r.Partition), r.Offset} {
		dst = binary.AppendVarint(dst, n)
	}
	return dst
}

func (g *graph) readStamp(from *value.Reader, into *eval.Record) (tag int64) {
	tag, into.Topic = from.Int(), ""
	if i := from.Int(); i >= 0 && from.Require(i < int64(len(g.layout.Sources))) {
		into.Topic = g.layout.Sources[i].Name
	}
	into.Partition, into.Offset = int32(from.Int()), from.Int()
	return tag
}

// packer keeps whole records. A part that no policy covers stays as its bytes, and so meets later
// policies in a reader. Any other is kept as its masked value.
type packer struct {
	graph   *graph
	view    *view
	veils   *veils // the key, the value and the headers
	packed  []byte
	headers headerList
	kept    []kafka.Header
}

func (t *task) newPacker(from plan.Input, at place) *packer {
	return &packer{graph: t.graph, view: t.newView(at.root), veils: t.newVeils(partVeil(from, mask.Key), partVeil(from, mask.Value), partVeil(from, mask.Headers))}
}

func (p *packer) pack(r *eval.Record) ([]byte, error) {
	p.packed = p.graph.appendStamp(p.packed[:0], p.veils.tagOf(r), r)
	if err := p.packPart(r, serde.Key, r.KeyReader, eval.Key); err != nil {
		return nil, err
	} else if err := p.packPart(r, serde.Value, r.ValueReader, eval.Value); err != nil {
		return nil, err
	}
	p.kept = produce.AppendHeaders(p.kept[:0], r.Headers)
	for _, h := range p.kept {
		p.packed = appendBytes(append(binary.AppendVarint(p.packed, int64(len(h.Key))), h.Key...), h.Value)
	}
	return p.packed, nil
}

func (p *packer) packPart(r *eval.Record, which serde.Part, reader *serde.Reader, whole eval.Expr) error {
	data, err := r.Copy(which)
	if reader.Masked() && (which == serde.Value || r.KeyIsMasked()) {
		data = nil
	}
	if p.packed = appendBytes(p.packed, data); data == nil {
		p.packed = whole(r).AppendStored(p.packed)
	}
	return err
}

// unpack returns a record that points into data, and lasts until the next call.
func (p *packer) unpack(data []byte, at int64) (*eval.Record, error) {
	from, r := value.Reader{Rest: data}, &p.view.record
	tag := p.graph.readStamp(&from, r)
	r.Next()
	r.Opened = wasOpened(tag)
	for i, which := range [...]serde.Part{serde.Key, serde.Value} {
		switch stored := readBytes(&from); {
		case stored == nil:
			r.Give(which, p.veils.cover(tag, i, from.Value()))
		case !from.Require(r.KeyReader != nil):
		case which == serde.Key:
			r.Key = stored
		default:
			r.Value = stored
		}
	}
	for p.headers = p.headers[:0]; len(from.Rest) > 0 && from.Err == nil; {
		h := kafka.Header{Key: typed.View(readBytes(&from)), Value: readBytes(&from)}
		if !p.veils.isCurrent(tag) {
			h.Value = p.veils.all[2].coverHeader(h, r.Opened)
		}
		p.headers = append(p.headers, h)
	}
	if r.Timestamp, r.Headers = at, &p.headers; from.Err != nil {
		return nil, errDamaged
	}
	return r, nil
}

// partners keeps what a join needs of its right side: the held slots and, if that side is kept, its key.
type partners struct {
	graph  *graph
	kept   []eval.Expr
	held   int
	veils  *veils
	packed []byte
	values []value.Value
	record eval.Record
}

func (t *task) newPartners(j *plan.FlowJoin) *partners {
	p := &partners{graph: t.graph, kept: slices.Clone(j.Held), held: len(j.Held)}
	var all []*veil
	for _, origins := range j.HeldOrigins {
		all = append(all, &veil{origins: origins})
	}
	if j.KeepsRight {
		p.kept, all = append(p.kept, eval.Key), append(all, partVeil(j.With, mask.Key))
	}
	p.veils, p.record.Headers = t.newVeils(all...), headerList(nil)
	return p
}

func (p *partners) pack(r *eval.Record) ([]byte, error) {
	p.packed = p.graph.appendStamp(p.packed[:0], p.veils.tagOf(r), r)
	for _, e := range p.kept {
		p.packed = e(r).AppendStored(p.packed)
	}
	return p.packed, nil
}

// unpack returns slots that point into data, and last until the next call.
func (p *partners) unpack(data []byte) ([]value.Value, error) {
	from := value.Reader{Rest: data}
	tag := p.graph.readStamp(&from, &p.record)
	p.values, p.record.Opened = p.values[:0], wasOpened(tag)
	for i := range p.kept {
		p.values = append(p.values, p.veils.cover(tag, i, from.Value()))
	}
	if from.Err != nil {
		return nil, errDamaged
	}
	return p.values[:p.held], nil
}

// alone gives the record of a row that has only the last partner unpacked.
func (p *partners) alone(at int64) *eval.Record {
	r, opened := &p.record, p.record.Opened
	r.Next()
	r.Opened = opened
	r.Give(serde.Key, p.values[p.held])
	r.Give(serde.Value, value.Null())
	r.Timestamp = at
	return r
}
