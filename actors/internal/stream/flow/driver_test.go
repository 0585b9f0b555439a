package flow

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/streamtest"
	"loupe/actors/message"
	"loupe/journal/event"
)

var limits = message.QueryLimits{TextBytes: 1 << 20, Nesting: 16, Memory: 1 << 28}

// driver plays the runner and the broker. It takes inputs in a random order, and commits and
// starts tasks again from their stores at random, none of which may change a final result.
type driver struct {
	testing.TB
	config   Config
	topology stream.Topology
	topics   map[string][][]stream.Record
	written  map[string][]stream.Record // in the order of sending
	tasks    []*driven
	tally    stream.Tally
	masks    *mask.Set
	declared map[string]event.Formats
	random   *rand.Rand
}

type driven struct {
	stream.Task
	stage     stream.Stage
	partition int32
	store     streamtest.Store
	offsets   []int64
}

// newDriver gives each topic three partitions, STRING keys and JSON values, unless change says otherwise.
func newDriver(tb testing.TB, sql string, change ...func(*event.ProcessorTopic)) *driver {
	tb.Helper()
	p, err := plan.CompileProcessor(sql, limits)
	if err != nil {
		tb.Fatal(err)
	}
	d := &driver{TB: tb, topics: map[string][][]stream.Record{}, written: map[string][]stream.Record{}, random: rand.New(rand.NewPCG(1, 2))}
	topic := func(name string, window serde.Window) event.ProcessorTopic {
		t := event.ProcessorTopic{Name: name, Partitions: 3, Key: event.Format{Type: string(window.Of(serde.String))}, Value: event.Format{Type: "JSON"}}
		for _, apply := range change {
			apply(&t)
		}
		d.topics[name] = make([][]stream.Record, t.Partitions)
		return t
	}
	layout := event.ProcessorLayout{Group: "g"}
	for _, source := range p.Sources() {
		layout.Sources = append(layout.Sources, topic(source.Topic.Text, serde.NoWindow))
	}
	for _, output := range p.Outputs {
		window := serde.NoWindow
		if w := output.From.Window; w != nil && w.Session {
			window = serde.SessionWindow
		} else if w != nil {
			window = serde.TimeWindow
		}
		layout.Targets = append(layout.Targets, topic(output.Topic.Text, window))
	}
	if p.DeadLetters != nil {
		layout.Targets = append(layout.Targets, topic(p.DeadLetters.Topic.Text, serde.NoWindow))
	}
	if layout, err = Lay(p, layout); err != nil {
		tb.Fatal(err)
	}
	for _, internal := range layout.Internal {
		if d.topics[internal.Name] = make([][]stream.Record, internal.Partitions); !message.IsProcessorTopic(internal.Name) {
			tb.Fatalf("%s is not known as a processor's topic", internal.Name)
		}
	}
	d.config = Config{
		Processor: event.Processor{SQL: sql, Layout: layout}, Limits: limits,
		Formats:  serde.NewFormats(nil, limits.Nesting).MaskedBy(func() *mask.Set { return d.masks }),
		Declared: func(topic string) (event.Formats, bool) { f, ok := d.declared[topic]; return f, ok },
	}
	return d
}

func on(name string, change func(*event.ProcessorTopic)) func(*event.ProcessorTopic) {
	return func(t *event.ProcessorTopic) {
		if t.Name == name {
			change(t)
		}
	}
}

func partitions(name string, count int32) func(*event.ProcessorTopic) {
	return on(name, func(t *event.ProcessorTopic) { t.Partitions = count })
}

func (d *driver) Send(r *stream.Record) error {
	kept := *r
	kept.Key, kept.Value, kept.Headers = bytes.Clone(r.Key), bytes.Clone(r.Value), nil
	for _, h := range r.Headers {
		kept.Headers = append(kept.Headers, kafka.Header{Key: strings.Clone(h.Key), Value: bytes.Clone(h.Value)})
	}
	d.topics[r.Topic][r.Partition], d.written[r.Topic] = append(d.topics[r.Topic][r.Partition], kept), append(d.written[r.Topic], kept)
	return nil
}

// put takes records spelt "key value" or "key@time value", in which - is null.
func (d *driver) put(topic string, records ...string) *driver {
	for _, text := range records {
		key, data, _ := strings.Cut(text, " ")
		key, at, _ := strings.Cut(key, "@")
		r := stream.Record{Topic: topic, Headers: []kafka.Header{{Key: "trace", Value: []byte("t-" + key)}}}
		if _, err := fmt.Sscan(cmp.Or(at, "1000"), &r.Timestamp); err != nil {
			d.Fatal(err)
		}
		if key != "-" {
			r.Key = []byte(key)
			r.Partition = kafka.PartitionFor(r.Key, []int{0, 1, 2, 3, 4, 5, 6, 7}[:len(d.topics[topic])])
		}
		if data != "-" {
			r.Value = []byte(data)
		}
		_ = d.Send(&r)
	}
	return d
}

func (d *driver) mask(topic, mode string, fields ...string) {
	d.masks = mask.New([]event.DataPolicy{{Obfuscation: mode, Datasets: []string{topic}, Fields: fields}})
}

// createdNow pins the policies in force, as creation does.
func (d *driver) createdNow() *driver {
	p, err := plan.CompileProcessor(d.config.Processor.SQL, limits)
	if err != nil {
		d.Fatal(err)
	}
	d.config.Processor.Layout.GroupMasks = p.GroupMasks(d.masks)
	return d
}

// start pins the sources' ends, as creation does.
func (d *driver) start() (err error) {
	for i, source := range d.config.Processor.Layout.Sources {
		for _, records := range d.topics[source.Name] {
			d.config.Processor.Layout.Sources[i].Ends = append(d.config.Processor.Layout.Sources[i].Ends, int64(len(records)))
		}
	}
	if d.topology, err = Open(d.config); err != nil {
		return err
	}
	for _, stage := range d.topology.Stages {
		for partition := range d.topics[stage.Inputs[0].Topic] {
			task := &driven{stage: stage, partition: int32(partition), store: streamtest.Store{}, offsets: make([]int64, len(stage.Inputs))}
			if d.tasks = append(d.tasks, task); err == nil {
				err = d.open(task)
			}
		}
	}
	return err
}

func (d *driver) open(task *driven) (err error) {
	tools := stream.Tools{Partition: task.partition, Output: d, Tally: &d.tally}
	if task.stage.Changelog != "" {
		tools.Store = task.store
	}
	task.Task, err = task.stage.NewTask(d.Context(), tools)
	for input := 0; input < len(task.offsets) && err == nil; input++ {
		err = task.Reached(input, task.offsets[input])
	}
	return err
}

// next processes one record, if any can be.
func (d *driver) next() (bool, error) {
	for _, i := range d.random.Perm(len(d.tasks)) {
		task := d.tasks[i]
		for _, input := range d.random.Perm(len(task.offsets)) {
			log, offset := d.topics[task.stage.Inputs[input].Topic][task.partition], task.offsets[input]
			if offset == int64(len(log)) || task.Held(input) {
				continue
			}
			r := log[offset]
			stored := eval.Stored{Partition: r.Partition, Offset: offset, Timestamp: r.Timestamp, Key: bytes.Clone(r.Key), Value: bytes.Clone(r.Value), Headers: headerList(r.Headers)}
			if err := task.Process(input, &stored); err != nil {
				return false, err
			}
			clear(stored.Key) // a task must have kept none of it
			clear(stored.Value)
			task.offsets[input]++
			err := task.Reached(input, offset+1)
			if err == nil && d.random.IntN(4) == 0 {
				if err = task.Flush(); err == nil && task.Pending() != 0 {
					d.Fatalf("%d bytes are pending after a flush", task.Pending())
				} else if err == nil {
					err = d.open(task)
				}
			}
			return true, err
		}
	}
	return false, nil
}

// try runs until nothing is left to do.
func (d *driver) try() (err error) {
	if d.tasks == nil {
		err = d.start()
	}
	for flushed := false; err == nil; {
		var busy bool
		if busy, err = d.next(); !busy && flushed {
			break
		}
		for flushed = false; !busy && !flushed && err == nil; flushed = true {
			for _, task := range d.tasks {
				err = cmp.Or(err, task.Flush())
			}
		}
	}
	return err
}

func (d *driver) run() *driver {
	d.Helper()
	if err := d.try(); err != nil {
		d.Fatal(err)
	}
	for _, task := range d.tasks {
		for i, input := range task.stage.Inputs {
			if task.Held(i) {
				d.Fatalf("%s is still held", input.Topic)
			}
		}
	}
	return d
}

func (d *driver) spell(r stream.Record) (key, data string) {
	key, data = "-", "-"
	targets := d.config.Processor.Layout.Targets
	format := targets[slices.IndexFunc(targets, func(t event.ProcessorTopic) bool { return t.Name == r.Topic })].Key
	reader, err := serde.NewFormats(nil, 16).Reader(d.Context(), specOf("", serde.Key, format))
	if err != nil {
		d.Fatal(err)
	}
	if v, err := reader.Decode(r.Key, nil); err != nil {
		d.Fatal(err)
	} else if !v.IsNull() {
		key = strings.Clone(v.Text())
	}
	if r.Value != nil {
		data = string(r.Value)
	}
	return key, data
}

// wantRecords checks, in any order, what a topic has got since the last check.
func (d *driver) wantRecords(topic string, want ...string) {
	d.Helper()
	var got []string
	for _, r := range d.written[topic] {
		key, data := d.spell(r)
		got = append(got, key+" "+data)
	}
	d.written[topic] = nil
	d.same(got, want)
}

// table gives what compaction would leave.
func (d *driver) table(topic string) []string {
	rows := map[string]string{}
	for _, r := range slices.Concat(d.topics[topic]...) {
		key, data := d.spell(r)
		if rows[key] = key + " " + data; r.Value == nil {
			delete(rows, key)
		}
	}
	return slices.Collect(maps.Values(rows))
}

func (d *driver) wantTable(topic string, want ...string) {
	d.Helper()
	d.same(d.table(topic), want)
}

func (d *driver) same(got, want []string) {
	d.Helper()
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		d.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (d *driver) wantShuffles(want int) {
	d.Helper()
	internal := slices.DeleteFunc(slices.Clone(d.config.Processor.Layout.Internal), func(t event.InternalTopic) bool { return t.Changelog })
	if len(internal) != want {
		d.Fatalf("got the shuffles %v, want %d", internal, want)
	}
}

func (d *driver) wantDropped(want stream.Tally) {
	d.Helper()
	if want.Written = d.tally.Written; d.tally != want {
		d.Fatalf("got %+v, want %+v", d.tally, want)
	}
}

func (d *driver) wantStopped(err error) *stream.Failure {
	d.Helper()
	failure, ok := errors.AsType[*stream.Failure](err)
	if !ok {
		d.Fatalf("got %v, want a failure", err)
	}
	return failure
}
