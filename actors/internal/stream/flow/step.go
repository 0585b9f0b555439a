package flow

import (
	"errors"
	"fmt"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/produce"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/stream/state"
)

var (
	errEventTime = errors.New("EVENTTIME BY does not give a time from 1970 on")
	errNoArray   = errors.New("LATERAL needs an array")
)

// step is the part of a flow that runs in one task.
type step struct {
	*node
	task    *task
	grouper *grouper // nil without GROUP BY
	slots   []value.Value

	into, deletion plan.Destination
	target         *produce.Target // for an INSERT
	topic          string
	draft          produce.Draft

	sinks   []sink // for a WITH
	derived eval.Record
	headers headerList
}

// attach sets up those parts of a node that run in this task's stage.
func (t *task) attach(n *node) (err error) {
	s := &step{node: n, task: t, into: *n.Into}
	t.steps[n.Flow] = s
	for i, output := range t.graph.Outputs {
		if output.From == n.Flow {
			s.topic, s.target = output.Topic.Text, produce.Pinned(t.graph.layout.Targets[i], t.config.Formats)
		}
	}
	switch {
	case n.Join != nil:
		err = s.attachJoin()
	case n.leftMove != nil:
		s.attachTableMove()
	default:
		t.subscribe(n.From, n.left, s.take)
	}
	if n.Groups != nil && err == nil {
		err = s.attachGroups()
	}
	s.deletion = plan.Destination{Key: s.into.Key, Value: eval.Constant(value.Null())}
	return err
}

// take is for a record that is not joined.
func (s *step) take(r *eval.Record) error {
	if s.From.Table {
		if err := s.task.trustKey(r); err != nil {
			return err
		}
	}
	switch {
	case s.From.Table && r.Key == nil && s.From.Flow == nil:
		s.task.Tally.Keyless++
		return nil
	case r.Value == nil && s.From.Table:
		return s.remove(r, r.Timestamp)
	case r.Value == nil && s.Groups != nil:
		s.task.Tally.Tombstones++
		return nil
	}
	return s.row(r, nil, r.Timestamp)
}

// row takes a record with its partner's slots, if it has one.
func (s *step) row(r *eval.Record, held []value.Value, at int64) error {
	if len(s.Laterals) == 0 {
		r.With(held)
		return s.filter(r, at)
	}
	first := 0
	if s.Join != nil {
		first = len(s.Join.Held)
	}
	s.slots = append(s.slots[:0], make([]value.Value, first+len(s.Laterals))...)
	copy(s.slots, held)
	return s.unnest(r, s.Laterals, at)
}

func (s *step) unnest(r *eval.Record, laterals []eval.Expr, at int64) error {
	if r.With(s.slots); len(laterals) == 0 {
		return s.filter(r, at)
	}
	array := laterals[0](r)
	if spoilt(r) || !array.IsNull() && array.Kind() != value.KindArray {
		return s.task.reject(r, errNoArray)
	}
	for element := range array.Elements() {
		s.slots[len(s.slots)-len(laterals)] = element
		if err := s.unnest(r, laterals[1:], at); err != nil {
			return err
		}
	}
	return nil
}

// filter comes before the event time, so that WHERE can leave out the records that have none.
func (s *step) filter(r *eval.Record, at int64) error {
	if passes := s.Filter == nil || s.Filter(r); spoilt(r) {
		return s.task.reject(r, nil)
	} else if !passes && s.From.Table {
		return s.remove(r, at)
	} else if !passes {
		return nil
	}
	if s.EventTime != nil {
		instant, ok := s.EventTime(r).AsTime()
		if ok && state.ValidTime(instant.UnixMilli()) {
			at = instant.UnixMilli()
		} else if r.Value != nil { // a tombstone has no fields
			return s.task.reject(r, errEventTime)
		}
	}
	switch {
	case s.Groups != nil:
		return s.grouper.add(r, at)
	case r.Value != nil || s.Join != nil:
	case s.into.Key == nil:
		return s.emit(r, &s.deletion, at)
	case s.into.Key(r).IsNull() && !spoilt(r):
		s.task.Tally.Keyless++
		return nil
	}
	return s.emit(r, &s.into, at)
}

// remove takes the row of r's key out of a table.
func (s *step) remove(r *eval.Record, at int64) error {
	if s.Groups != nil {
		return s.grouper.replace(r, nil, at)
	}
	return s.emit(r, &s.deletion, at)
}

func (s *step) emit(r *eval.Record, into *plan.Destination, at int64) error {
	if s.target == nil {
		return s.derive(r, into, at)
	}
	t := s.task
	if err := s.draft.Borrow(into, r); err != nil || spoilt(r) {
		return t.reject(r, err)
	}
	if at >= 0 {
		s.draft.Timestamp = value.Timestamp(at)
	}
	record, err := s.target.Encode(t.ctx, &s.draft)
	if err == nil {
		t.Tally.Written++
		return t.write(s.topic, &record)
	}
	if err = fmt.Errorf("write to topic %q: %w", s.topic, err); errors.Is(err, produce.ErrNoWriter) {
		return t.unready(err)
	}
	return t.reject(r, err)
}

// derive makes a row into a record for the flows that read a WITH.
func (s *step) derive(r *eval.Record, into *plan.Destination, at int64) (err error) {
	var parts [2]value.Value
	given := [...]eval.Expr{into.Key, into.Value}
	for i, e := range given {
		if e != nil {
			parts[i] = e(r)
		}
	}
	if into.Headers != nil {
		var headers []kafka.Header
		headers, err = produce.Overlay(produce.AppendHeaders(s.headers[:0], r.Headers), into.Headers(r))
		s.headers = headers
	}
	if err != nil || spoilt(r) {
		return s.task.reject(r, err)
	}
	out := &s.derived
	out.Follow(r)
	for i, which := range [...]serde.Part{serde.Key, serde.Value} {
		if given[i] != nil {
			out.Give(which, parts[i])
		}
	}
	if out.Timestamp = at; into.Headers != nil || out.Headers == nil {
		out.Headers = &s.headers
	}
	return feed(s.sinks, out)
}
