package cursor

import (
	"context"
	"errors"

	"loupe/actors/internal/kafka/batch"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/message"
)

// visitor decodes what one of a scan's workers reads. A lane is with one visitor at a time.
type visitor struct {
	*gathering
	ctx        context.Context
	key, value *serde.Reader // key is nil unless keys are wanted
}

func (g *gathering) newVisitor(ctx context.Context) (_ scan.Visitor, err error) {
	v := &visitor{gathering: g, ctx: ctx}
	keySpec, valueSpec := g.self.DeclaredFormats(g.topic)
	if v.value, err = g.config.Formats.Reader(ctx, valueSpec); err == nil && g.keys {
		v.key, err = g.config.Formats.Reader(ctx, keySpec)
	}
	return v, err
}

func (v *visitor) Flush() error { return nil }

func (v *visitor) Visit(log *scan.Log, r *batch.Record) (err error) {
	l := v.byPartition[log.Partition]
	if l.wanted <= 0 || l.allowance <= 0 || v.bytesLeft.Load() <= 0 && (l != v.leader || l.held() > 0) {
		return scan.ErrPartitionDone
	}
	record := message.DeliveredRecord{Partition: log.Partition, Offset: r.Offset, Timestamp: r.Timestamp}
	if record.Value, err = show(v.value, serde.Value, r.Value, r, &record.Problem); err == nil && v.key != nil {
		record.Key, err = show(v.key, serde.Key, r.Key, r, &record.Problem)
	}
	if err != nil {
		return err
	}
	size := int64(len(record.Key) + len(record.Value))
	l.records, l.wanted, l.allowance = append(l.records, record), l.wanted-1, l.allowance-size
	v.bytesLeft.Add(-size)
	return v.budget.Grow(v.ctx, 2*size) // the response is a second copy
}

// show returns JSON. What cannot be decoded is shown as bytes, and the reason is added to problem.
// An error is not the record's fault: the registry may be down.
func show(reader *serde.Reader, part serde.Part, data []byte, headers serde.Headers, problem *string) ([]byte, error) {
	decoded, err := reader.Decode(data, headers)
	if errors.Is(err, serde.ErrBadRecord) {
		if *problem != "" {
			*problem += "; "
		}
		how := "is shown in base64"
		if reader.Masked() {
			how = "is hidden"
		}
		*problem += "the " + string(part) + " cannot be decoded, and " + how + ": " + err.Error()
		content := reader.Undecoded(data)
		decoded, _ = content.Whole()
	} else if err != nil {
		return nil, err
	}
	return decoded.AppendJSON(nil), nil
}
