package session

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"loupe/actors/internal/kafka/batch"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/run"
	"loupe/actors/message"
)

// linesBytes is how much of a raw read is handed over at once.
const linesBytes = 128 << 10

func (s *sessions) rawJob(m *message.ReadRaw) (job, error) {
	text := fmt.Sprintf("raw read of %s, partition %d, from offset %d", m.Topic, m.Partition, m.Offset)
	return job{text: text, topics: []string{m.Topic}, answersLate: true, run: func(ctx context.Context, a *agent, emit run.Emit) (message.QuerySummary, error) {
		r := &rawRead{agent: a, asked: m, emit: emit}
		r.summary.Reason, r.summary.RowLimit = message.StopEnd, m.Most
		err := r.read(ctx)
		return r.summary, err
	}}, s.self.RequireOnRecords(m.Caller, m.Topic, message.QueryTopic)
}

// rawRead turns one partition's values into lines.
type rawRead struct {
	*agent
	asked   *message.ReadRaw
	emit    run.Emit
	reader  *serde.Reader
	decodes bool
	meter   scan.Meter
	summary message.QuerySummary
	lines   []byte
}

func (r *rawRead) read(ctx context.Context) error {
	asked, source := r.asked, r.Source
	source.Parallel, source.Meter = 1, &r.meter
	opened, err := source.Open(ctx, asked.Topic)
	if err != nil {
		return err
	} else if count := int64(len(opened.Topic().Partitions)); asked.Partition < 0 || asked.Partition >= count {
		return message.NotFound.Errorf("topic %q has partitions 0 to %d, and no partition %d", asked.Topic, count-1, asked.Partition)
	}
	_, spec := r.sessions.DeclaredFormats(asked.Topic)
	if err := r.Formats.CheckRaw(asked.Topic); err != nil {
		return err
	}
	r.decodes = spec.Format != serde.Detect && spec.Format != serde.Bytes
	if r.reader, err = r.Formats.Reader(ctx, spec); err != nil {
		return err
	}
	err = opened.Read(ctx, scan.Request{
		Narrowing: func(log scan.Log) scan.Reach {
			if int64(log.Partition) != asked.Partition {
				return scan.Reach{}
			}
			return scan.Reach{From: min(asked.Offset, math.MaxInt64-1), To: math.MaxInt64}
		},
		Located: func() error {
			if logs := opened.Logs(); len(logs) > 0 && asked.Offset > logs[0].End {
				return message.Invalid.Errorf("offset %d is past the end of partition %d, which spans %d to %d", asked.Offset, asked.Partition, logs[0].Begin, logs[0].End)
			}
			return nil
		},
		NewVisitor: func() (scan.Visitor, error) { return r, nil },
	})
	r.summary.Fetched = r.meter.Fetched.Load()
	return err
}

func (r *rawRead) Visit(_ *scan.Log, record *batch.Record) (err error) {
	if r.asked.Most > 0 && r.summary.Rows == r.asked.Most {
		r.summary.Reason = message.StopLimit
		return scan.ErrPartitionDone
	}
	line, err := r.appendLine(r.lines, record)
	if err != nil {
		return err
	}
	r.summary.Rows++
	r.summary.Scanned++
	if r.lines = append(line, '\n'); len(r.lines) >= linesBytes {
		return r.Flush()
	}
	return nil
}

func (r *rawRead) Flush() error {
	lines := r.lines
	r.lines = nil
	if err := r.Formats.CheckRaw(r.asked.Topic); err != nil { // a policy may be newer than the read
		return err
	}
	return r.emit([]message.Row{{Value: lines}}, r.summary.Progress)
}

func (r *rawRead) appendLine(dst []byte, record *batch.Record) ([]byte, error) {
	if record.Value == nil && r.asked.Text {
		return append(dst, `\N`...), nil
	} else if record.Value == nil {
		return append(dst, "null"...), nil
	}
	var bad error
	if r.decodes {
		var v value.Value
		if v, bad = r.reader.Decode(record.Value, record); bad == nil && r.asked.Text && v.Kind() == value.KindText {
			return r.appendText(dst, v.Text()), nil
		} else if bad == nil {
			return v.AppendJSON(dst), nil
		} else if !errors.Is(bad, serde.ErrBadRecord) {
			return nil, bad
		}
		r.summary.Skipped++
	}
	data, err := r.reader.Raw(record.Value)
	switch {
	case err != nil:
		return nil, err
	case r.asked.Text:
		return r.appendText(dst, string(data)), nil
	case bad != nil:
		shown := value.AppendField([]byte{'{'}, "_offset", value.Int(record.Offset))
		shown = value.AppendField(value.AppendField(shown, "_error", value.Text(bad.Error())), "_bytes", serde.ShowBytes(data))
		return append(append(dst, shown...), '}'), nil
	}
	for i, b := range data {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = strconv.AppendUint(dst, uint64(b), 10)
	}
	return dst, nil
}

var lineEscapes = map[rune]string{'\\': `\\`, '\n': `\n`, '\r': `\r`}

// appendText keeps text on one line. JSON that is on one already stays as it is, to be parsed.
func (r *rawRead) appendText(dst []byte, text string) []byte {
	if !strings.ContainsAny(text, "\r\n") && utf8.ValidString(text) {
		if !strings.Contains(text, `\`) {
			return append(dst, text...)
		} else if _, isJSON := r.Formats.ParseJSON(text); isJSON {
			return append(dst, text...)
		}
	}
	for text != "" {
		c, size := utf8.DecodeRuneInString(text)
		if escape, ok := lineEscapes[c]; ok {
			dst = append(dst, escape...)
		} else if c == utf8.RuneError && size == 1 {
			dst = fmt.Appendf(dst, `\x%02x`, text[0])
		} else {
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return dst
}
