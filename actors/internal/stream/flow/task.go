package flow

import (
	"context"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/aggregate"
)

// sink takes a record, which it may give other slots but must not change otherwise.
type sink func(*eval.Record) error

// task is one partition of a stage.
type task struct {
	stream.Tools
	ctx    context.Context // a task lasts for one assignment
	config Config
	graph  *graph
	stage  *stage

	inputs      []input
	steps       map[*plan.Flow]*step
	flushes     []func() error // each before those that it feeds
	aggregators []*aggregate.Aggregator
	outlets     []*outlet

	masks *mask.Set // that the views and the veils were made for
	views []*view
	veils []*veils

	touched bool // this call has sent or stored something
	blame
	sent stream.Record
}

// input is the state of one of a stage's inputs.
type input struct {
	readings []*reading          // of a source
	receive  func(*parcel) error // of a repartition topic
	parcel   parcel
	loaded   bool
	marks    []byte // 1 for each upstream partition that has loaded
}

// reading is a source in one pair of formats, with the flows that read it so.
type reading struct {
	*view
	sinks []sink
}

func newTask(ctx context.Context, c Config, g *graph, s *stage, with stream.Tools) (stream.Task, error) {
	t := &task{Tools: with, ctx: ctx, config: c, graph: g, stage: s, inputs: make([]input, len(s.sites)), steps: make(map[*plan.Flow]*step)}
	for _, n := range g.nodes {
		if err := t.attach(n); err != nil {
			return nil, err
		}
	}
	if err := t.restoreMarks(); err != nil {
		return nil, err
	} else if err := t.followMasks(); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *task) runs(s *site) bool { return s.stage == t.stage }

// subscribe gives next the records of an input, if they are in this stage.
func (t *task) subscribe(from plan.Input, at place, next sink) {
	if !t.runs(at.site) {
		return
	} else if from.Flow != nil {
		t.steps[from.Flow].sinks = append(t.steps[from.Flow].sinks, next)
		return
	}
	in := &t.inputs[at.site.index]
	for _, r := range in.readings {
		if r.root.KeyFormat == from.KeyFormat && r.root.ValueFormat == from.ValueFormat {
			r.sinks = append(r.sinks, next)
			return
		}
	}
	in.readings = append(in.readings, &reading{view: t.newView(from), sinks: []sink{next}})
}

func (t *task) Process(index int, stored *eval.Stored) error {
	t.touched = false
	if err := t.checkMasks(); err != nil {
		return err
	}
	in, from := &t.inputs[index], t.stage.sites[index]
	if from.source == nil {
		return t.receive(from, stored)
	}
	t.current, t.stored, t.currentIsBad = reference{from.topic, stored.Partition, stored.Offset}, stored, false
	var err error
	for _, r := range in.readings {
		if err = feed(r.sinks, r.show(stored)); err != nil {
			break
		}
	}
	t.stored = nil
	return err
}

func feed(sinks []sink, r *eval.Record) error {
	for _, next := range sinks {
		r.With(nil)
		if err := next(r); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) Flush() error {
	t.touched = true
	if err := t.checkMasks(); err != nil {
		return err
	}
	for _, flush := range t.flushes {
		if err := flush(); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) Pending() (bytes int64) {
	for _, a := range t.aggregators {
		bytes += a.Pending()
	}
	return bytes
}

func (t *task) send(r stream.Record) error {
	t.sent, t.touched = r, true
	return t.Output.Send(&t.sent)
}
