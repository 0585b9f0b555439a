package run

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"loupe/actors/internal/kafka/batch"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// statement is what the reads of one statement share.
type statement struct {
	*Run
	plan.Options
	scans        map[string]*scan.Scan // kept, so that a second read ends where the first did
	scannedBytes atomic.Int64
}

func (r *Run) statement(options plan.Options) *statement {
	return &statement{Run: r, Options: options, scans: make(map[string]*scan.Scan)}
}

// timed ends at the statement's own time limit. That is no deadline, which a socket would meet first.
func (s *statement) timed(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, end := context.WithCancelCause(ctx)
	if s.Time > 0 {
		timer := time.AfterFunc(s.Time, func() { end(stop(message.StopTimeout)) })
		context.AfterFunc(ctx, func() { timer.Stop() })
	}
	return ctx, end
}

func (s *statement) open(ctx context.Context, topic string) (opened *scan.Scan, err error) {
	if s.scans[topic] == nil {
		source := s.env.Source
		source.Parallel, source.Patience = cmp.Or(s.Parallel, source.Parallel), cmp.Or(s.Patience, source.Patience)
		s.scans[topic], err = source.Open(ctx, topic)
	}
	return s.scans[topic], err
}

// consumer takes one worker's records.
type consumer interface {
	// consume must do nothing with a record that is not usable.
	consume(ctx context.Context, r *eval.Record) error
	flush() error
}

// usable reports whether what expressions have made of r so far can be trusted.
func usable(r *eval.Record) bool { return r.Err() == nil && (r.Bad() == nil || r.ShowBad) }

// read gives the consumers each record of a source that passes its filter.
func (s *statement) read(ctx context.Context, source plan.Source, request scan.Request, newConsumer func() consumer) error {
	var unflushed sync.Map // of visitors. The others are left to the scan, which may drop them
	request.NewVisitor = func() (scan.Visitor, error) {
		v := &visitor{statement: s, ctx: ctx, filter: source.Filter, consumer: newConsumer(), unflushed: &unflushed}
		return v, v.prepare(source)
	}
	var err error
	if source.Virtual || source.Describe {
		err = s.readVirtual(ctx, source, request)
	} else if opened, openErr := s.open(ctx, source.Topic.Text); openErr != nil {
		return openErr
	} else {
		err = opened.Read(ctx, request)
		s.ranges = opened.Ranges()
	}
	for v := range unflushed.Range { // an early end leaves them with what they had found
		err = cmp.Or(err, v.(*visitor).Flush())
	}
	return err
}

func (s *statement) readVirtual(ctx context.Context, source plan.Source, request scan.Request) error {
	v, err := request.NewVisitor()
	if err != nil {
		return err
	}
	for data, err := range s.env.Virtual(ctx, source) {
		if err == nil {
			err = cmp.Or(ctx.Err(), v.Visit(&scan.Log{Partition: -1}, &batch.Record{Offset: -1, Value: data}))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
