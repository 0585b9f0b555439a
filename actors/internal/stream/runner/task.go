package runner

import (
	"context"
	"time"

	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/store"
)

// inputPatience is how long a task waits for records that it knows to be on a broker. It
// outlasts a leader's election, because to go on without them can make them late.
const inputPatience = time.Minute

// task feeds a stream.Task.
type task struct {
	id     store.Task
	stage  *stream.Stage
	inputs []*input
	work   stream.Task

	state      *store.State // nil for a stage without state
	checkpoint store.Checkpoint

	tally   stream.Tally // since the last commit, like the next two
	touched bool
	size    int64

	waitsUntil time.Time // zero unless it is waiting for an input
	record     eval.Stored
	headers    headers
}

func (k *task) start(ctx context.Context, out stream.Output) (err error) {
	tools := stream.Tools{Partition: k.id.Partition, Output: out, Tally: &k.tally}
	if k.state != nil {
		tools.Store = k.state
	}
	if k.work, err = k.stage.NewTask(ctx, tools); err != nil {
		return err
	}
	k.touched = true
	for _, in := range k.inputs {
		if err := k.work.Reached(in.index, in.position); err != nil {
			return err
		}
	}
	return nil
}

// advance takes up to a stride of records.
func (k *task) advance(now time.Time) (taken int, err error) {
	for ; taken < stride; taken++ {
		in := k.choose(now)
		if in == nil {
			break
		}
		k.touched = true
		r := in.head()
		if !r.Attrs.IsControl() {
			k.headers.list = r.Headers
			k.record = eval.Stored{
				Partition: in.partition, LastOffset: in.highWatermark - 1, Offset: r.Offset,
				Timestamp: timestampOf(r), Key: r.Key, Value: r.Value, Headers: &k.headers,
			}
			if err := k.work.Process(in.index, &k.record); err != nil {
				return taken, err
			}
			if !in.Repartition {
				k.tally.Read++
			}
		}
		in.pop()
		if err := k.work.Reached(in.index, in.position); err != nil {
			return taken, err
		}
	}
	return taken, nil
}

// choose gives the input whose next record is the oldest, or nil if that is not yet known.
func (k *task) choose(now time.Time) (oldest *input) {
	behind := false
	for _, in := range k.inputs {
		switch {
		case k.work.Held(in.index):
		case in.empty():
			behind = behind || in.position < in.end
		case in.head().Attrs.IsControl(): // its timestamp is not event time
			return in
		case oldest == nil || timestampOf(in.head()) < timestampOf(oldest.head()):
			oldest = in
		}
	}
	if behind && oldest != nil {
		if k.waitsUntil.IsZero() {
			k.waitsUntil = now.Add(inputPatience)
		}
		if now.Before(k.waitsUntil) {
			return nil
		}
		for _, in := range k.inputs {
			if in.empty() {
				in.end = in.position // until a fetch says otherwise
			}
		}
	}
	k.waitsUntil = time.Time{}
	return oldest
}

// growth is how much more the task keeps back than when it was last asked.
func (k *task) growth() int64 {
	before := k.size
	if k.size = k.work.Pending(); k.state != nil {
		k.size += k.state.Size()
	}
	return k.size - before
}
