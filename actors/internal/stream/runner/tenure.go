package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"loupe/actors/internal/stream"
	"loupe/actors/message"
)

const (
	// stride is how many records a task takes between looks at the clock and at memory.
	stride = 128
	// uncommittedBytes bounds what tasks and stores keep back, whatever the commit interval.
	uncommittedBytes = 8 << 20
	// queuedBytes is shared among the inputs. Each may pass its share by one fetch.
	queuedBytes = 16 << 20
	// settledAfter is how long a runner with nothing to commit goes on showing its last error.
	settledAfter = 5 * time.Second
)

type topicPartition struct {
	topic     string
	partition int32
}

// tenure is the work on one assignment.
type tenure struct {
	*session
	grant  *grant
	tasks  []*task
	inputs map[topicPartition]*input
	output *output

	due         time.Time // of the next commit; zero if there is nothing to commit
	uncommitted int64     // bytes
}

// runTenure returns errRevoked only if the session is fit for another tenure, after an abort.
func (s *session) runTenure(g *grant) error {
	t := &tenure{session: s, grant: g, inputs: map[topicPartition]*input{}, output: newOutput(s)}
	defer t.output.stopWatch()
	defer func() { s.kafka.ResumeFetchPartitions(s.kafka.PauseFetchPartitions(nil)) }()
	ctx, cancel := s.untilStop(g.ctx)
	defer cancel()

	if err := t.prepare(ctx); err != nil {
		if ctx.Err() != nil {
			return context.Cause(g.ctx)
		}
		return err
	}
	t.report(message.RunnerRunning, len(t.tasks), t.status.Error)
	err := t.work(ctx)
	if failure, ok := errors.AsType[*stream.Failure](err); err == nil || ok && failure.Clean {
		if err := t.commit(); err != nil {
			return err
		}
	}
	return err
}

// work returns nil when the runner is told to stop.
func (t *tenure) work(ctx context.Context) error {
	began := time.Now()
	t.due = began.Add(t.interval) // a task may have something to say from the start
	tidied := false
	for ctx.Err() == nil {
		wake, err := t.drain(ctx)
		if err != nil {
			return err
		}
		now := time.Now()
		if err := t.commitIfDue(now); err != nil {
			return err
		}
		if now.Sub(began) >= settledAfter && t.due.IsZero() {
			t.report(message.RunnerRunning, len(t.tasks), "")
		}
		if !tidied && now.Sub(began) >= t.waits.MovedState {
			if tidied = true; t.dropMovedState() != nil {
				return t.db.Err()
			}
		}
		t.throttle()
		if err := t.poll(ctx, earliest(now.Add(settledAfter), earliest(wake, t.due))); err != nil {
			return err
		}
	}
	return context.Cause(t.grant.ctx)
}

// drain processes all that can be. If a task is waiting for an input, wake is when it gives up.
func (t *tenure) drain(ctx context.Context) (wake time.Time, err error) {
	now := time.Now()
	for _, k := range t.tasks {
		for ctx.Err() == nil {
			taken, err := k.advance(now)
			if err != nil {
				return wake, err
			} else if taken == 0 {
				break
			}
			t.uncommitted += k.growth()
			// The interval starts after the last commit, or one slow commit would be followed by another.
			if now = time.Now(); t.due.IsZero() {
				t.due = now.Add(t.interval)
			}
			if err := t.commitIfDue(now); err != nil {
				return wake, err
			}
		}
		wake = earliest(wake, k.waitsUntil)
	}
	return wake, nil
}

func (t *tenure) commitIfDue(now time.Time) error {
	if t.due.IsZero() || now.Before(t.due) && t.uncommitted < uncommittedBytes {
		return nil
	}
	err := t.commit()
	if failure, ok := errors.AsType[*stream.Failure](err); ok {
		return &stream.Failure{Reason: failure.Reason} // half a commit is never clean
	}
	return err
}

func (t *tenure) poll(ctx context.Context, until time.Time) (err error) {
	ctx, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	t.kafka.PollFetches(ctx).EachPartition(func(p kgo.FetchTopicPartition) {
		if p.Err != nil && (p.Topic != "" || !errors.Is(p.Err, ctx.Err())) {
			err = readError(p.Topic, p.Partition, p.Err)
		} else if in := t.inputs[topicPartition{p.Topic, p.Partition}]; in != nil {
			in.add(p.FetchPartition)
		}
	})
	return err
}

// throttle stops fetching for the inputs whose records are piling up.
func (t *tenure) throttle() {
	for _, in := range t.inputs {
		full := in.bytes > min(queuedBytes/len(t.inputs), 4*fetchPartitionBytes)
		if full == in.paused {
			continue
		}
		if in.paused = full; full {
			t.kafka.PauseFetchPartitions(map[string][]int32{in.Topic: {in.partition}})
		} else {
			t.kafka.ResumeFetchPartitions(map[string][]int32{in.Topic: {in.partition}})
		}
	}
}

func (t *tenure) dropMovedState() error {
	if t.db == nil {
		return nil
	}
	stored, err := t.db.Tasks()
	for _, id := range stored {
		if err == nil && !slices.ContainsFunc(t.tasks, func(k *task) bool { return k.id == id }) {
			err = t.db.Drop(id)
		}
	}
	return err
}

// earliest takes the zero time for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
