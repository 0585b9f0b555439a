package drill

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	. "loupe/scenarios/harness"
)

// Trial feeds a processor seeded input, step by step, with a fault in the middle of each.
type Trial struct {
	*Drill
	producer *kgo.Client
	input    []record
	fed      int
	step     int
}

// Begin loads the table that comes first, and creates the processor. The rest of the input is
// shared out among the faults, with a step before them for state to build up.
func (d *Drill) Begin(orders, faults int) *Trial {
	d.t.Helper()
	customers, rest := generate(orders)
	r := &Trial{Drill: d, producer: d.Client(), input: slices.Concat(customers, rest), step: len(rest) / (faults + 2)}
	r.feed(len(customers) + r.step)
	d.CreateProcessor()
	return r
}

func (r *Trial) feed(n int) {
	r.t.Helper()
	Check(r.t, r.tryFeed(n))
}

func (r *Trial) tryFeed(n int) error {
	var records []*kgo.Record
	for _, in := range r.input[r.fed:min(r.fed+n, len(r.input))] {
		records = append(records, &kgo.Record{Topic: r.Input(in.topic), Key: []byte(in.key), Value: in.value(), Timestamp: time.UnixMilli(in.time)})
	}
	r.fed += len(records)
	return r.producer.ProduceSync(r.t.Context(), records...).FirstErr()
}

// trickle keeps records coming until stop is called, or the input's next record is until.
func (r *Trial) trickle(until int) (stop func() error) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var feeder errgroup.Group
	feeder.Go(func() (err error) {
		for ticks := time.Tick(lookEvery); err == nil && ctx.Err() == nil && r.fed < until; <-ticks {
			err = r.tryFeed(min(r.step/1000+1, until-r.fed))
		}
		return err
	})
	return func() error { cancel(); return feeder.Wait() }
}

// Suffer waits for the processor to catch up, gives it more to do, and causes a fault while it has
// a transaction open. Records keep coming for as long as the fault takes.
func (r *Trial) Suffer(what string, fault func()) {
	r.t.Helper()
	r.AwaitRead(r.fed)
	began, stepEnd := time.Now(), r.fed+r.step
	r.feed(r.step / 2)
	stop := r.trickle(stepEnd)
	Eventually(r.t, "an open transaction", func() bool { return r.uncommitted() > 0 })
	fault()
	Check(r.t, stop())
	r.t.Logf("%s, after %d of %d records; [read,lag] is then %s", what, r.fed, len(r.input), r.Show("[counts.read,lag]"))
	r.feed(stepEnd - r.fed)
	r.AwaitRead(r.fed)
	r.t.Logf("caught up %.0f s after the step began", time.Since(began).Seconds())
}

// uncommitted counts the offsets of the copy that are behind an open transaction.
func (r *Trial) uncommitted() (offsets int64) {
	topic := r.output(Loupe, Copy)
	ends := r.list(r.admin.ListEndOffsets, topic) // first, so that a later commit cannot look like one
	r.list(r.admin.ListCommittedOffsets, topic).Each(func(stable kadm.ListedOffset) {
		offsets += max(0, ends[topic][stable.Partition].Offset-stable.Offset)
	})
	return offsets
}

// Finish feeds the rest, and checks each output and the API's counts against the model.
// It returns the outputs, by mode.
func (r *Trial) Finish() map[string]Rows {
	r.t.Helper()
	r.feed(len(r.input))
	r.AwaitRead(r.fed)
	results, want, written := map[string]Rows{}, model(r.input), int64(0)
	for _, mode := range r.Modes {
		result, records := r.Rows(Loupe, mode)
		Same(r.t, mode.Name+" against the model", result, want[mode.Name])
		r.t.Logf("%s: %d rows, from %d records", mode.Name, len(result), records)
		results[mode.Name], written = result, written+records
	}
	Equal(r.t, "the API's counts", r.Show("counts.{read,written,late,bad,keyless}"),
		fmt.Sprintf(`{"read":%d,"written":%d,"late":0,"bad":0,"keyless":0}`, len(r.input), written))
	return results
}
