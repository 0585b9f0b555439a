package flow

import (
	"fmt"
	"testing"

	"loupe/actors/internal/kafka/batch"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream"
	"loupe/actors/internal/stream/streamtest"
)

// relay hands a shuffle's records to the next stage's only task, and drops the rest.
type relay struct {
	next   stream.Task
	stored eval.Stored
}

func (o *relay) Send(r *stream.Record) error {
	if r.Topic == "out" {
		return nil
	}
	o.stored.Value = r.Value
	return o.next.Process(0, &o.stored)
}

func BenchmarkTasks(b *testing.B) {
	for name, sql := range map[string]string{
		"filter":         "SELECT STREAM * FROM src WHERE amount >= 500",
		"projection":     "SELECT STREAM country, amount FROM src",
		"windowed count": "SELECT STREAM COUNT(*) AS n FROM src WINDOW BY TUMBLE 1m GROUP BY _key",
		"shuffled count": "SELECT STREAM COUNT(*) AS n FROM src WINDOW BY TUMBLE 1m GROUP BY customer",
	} {
		b.Run(name, func(b *testing.B) {
			topology, err := Open(newDriver(b, "INSERT INTO out "+sql).config)
			if err != nil {
				b.Fatal(err)
			}
			output, tasks := new(relay), []stream.Task{}
			for _, stage := range topology.Stages {
				if output.next, err = stage.NewTask(b.Context(), stream.Tools{Store: streamtest.Store{}, Output: output, Tally: new(stream.Tally)}); err != nil {
					b.Fatal(err)
				}
				tasks = append(tasks, output.next)
			}
			records := make([]eval.Stored, 50_000) // a commit's worth
			for i := range records {
				records[i] = eval.Stored{Timestamp: int64(i), Headers: new(batch.Record), Key: fmt.Appendf(nil, "c-%d", i%5000), Value: fmt.Appendf(nil,
					`{"id":%d,"customer":"c-%d","country":"GB","amount":%d,"status":"shipped","note":"left with the neighbour at number twelve"}`, i, i%5000, i%1000)}
			}
			b.ReportAllocs()
			for i := 0; b.Loop() && err == nil; i = (i + 1) % len(records) {
				if err = tasks[0].Process(0, &records[i]); i == len(records)-1 && err == nil {
					err = output.next.Flush()
				}
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}

// Whatever is in a repartition topic, a task gives at worst an error.
func FuzzShuffledRecords(f *testing.F) {
	scripts := []string{
		"INSERT INTO out SELECT TABLE COUNT(*) AS n, MAX(n) AS m FROM a GROUP BY id",
		"INSERT INTO out SELECT STREAM SUM(n) AS n FROM a WINDOW BY SESSION 1m GROUP BY id",
		"INSERT INTO out SELECT STREAM a.*, b.n AS m FROM a LEFT JOIN b ON a.id = b._key",
		"INSERT INTO out SELECT STREAM a.n, b.n AS m FROM a OUTER JOIN b ON a.id = b.id WITHIN 1m",
		"INSERT INTO out SELECT TABLE a.n, b.n AS m FROM a OUTER JOIN b",
	}
	start := func(tb testing.TB, script uint8) *driver {
		d := newDriver(tb, scripts[int(script)%len(scripts)], partitions("a", 1))
		for _, source := range d.config.Processor.Layout.Sources {
			d.put(source.Name, `k {"id":"k","n":1}`, `l {"n":2}`, `l -`)
		}
		return d.run()
	}
	for script := range uint8(len(scripts)) {
		d := start(f, script)
		for _, internal := range d.topology.Internal {
			for _, r := range d.written[internal.Name] {
				f.Add(script, r.Value)
			}
		}
	}
	f.Add(uint8(2), []byte("\x030\x000100\x00\x01\x01")) // a right row without a key, which a left join never sends
	f.Fuzz(func(t *testing.T, script uint8, data []byte) {
		d := start(t, script)
		for _, internal := range d.topology.Internal {
			if !internal.Changelog {
				_ = d.Send(&stream.Record{Topic: internal.Name, Value: data})
			}
		}
		if err := d.try(); err != nil {
			_ = d.wantStopped(err)
		}
	})
}
