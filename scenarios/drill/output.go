package drill

import (
	"context"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	. "loupe/scenarios/harness"
)

// Row is a record's bytes.
type Row struct{ Key, Value string }

// Rows says how often each row is in a stream, or in a table at its end.
type Rows map[Row]int

// Same fails the test unless the two are equal and not empty.
func Same(t testing.TB, what string, got, want Rows) {
	t.Helper()
	var differences []string
	for row, n := range want {
		if got[row] != n {
			differences = append(differences, fmt.Sprintf("%q is there %d times, want %d", row, got[row], n))
		}
	}
	lacking := len(differences)
	for row, n := range got {
		if want[row] == 0 {
			differences = append(differences, fmt.Sprintf("%q is there %d times, want 0", row, n))
		}
	}
	if len(differences) > 0 || len(want) == 0 {
		t.Errorf("%s: %d rows, want %d, with %d differences such as\n%s\n%s", what, len(got), len(want), len(differences),
			differences[:min(3, lacking)], differences[lacking:min(lacking+3, len(differences))])
	}
}

// Rows reads what an engine wrote for a mode, and says how many records that was.
func (d *Drill) Rows(engine Engine, mode Mode) (result Rows, records int64) {
	d.t.Helper()
	result, table := Rows{}, map[string]string{}
	d.Each(engine, mode, kgo.ReadCommitted(), func(r *kgo.Record) {
		switch records++; {
		case mode.unkeyed:
			result[Row{Value: string(r.Value)}]++
		case !mode.table:
			result[Row{string(r.Key), string(r.Value)}]++
		case r.Value == nil:
			delete(table, string(r.Key))
		default:
			table[string(r.Key)] = string(r.Value)
		}
	})
	for key, value := range table {
		result[Row{key, value}]++
	}
	return result, records
}

// Each visits the records of an output up to its high watermarks, and so waits for open transactions.
func (d *Drill) Each(engine Engine, mode Mode, isolation kgo.IsolationLevel, visit func(*kgo.Record)) {
	d.t.Helper()
	topic, ends := d.output(engine, mode), map[int32]int64{}
	d.list(d.admin.ListEndOffsets, topic).Each(func(end kadm.ListedOffset) {
		if end.Offset > 0 {
			ends[end.Partition] = end.Offset
		}
	})
	consumer := d.Client(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(isolation), kgo.KeepControlRecords())
	defer consumer.Close()
	ctx, cancel := context.WithTimeout(d.t.Context(), patience)
	defer cancel()
	for len(ends) > 0 {
		fetches := consumer.PollFetches(ctx)
		Check(d.t, fetches.Err())
		fetches.EachRecord(func(r *kgo.Record) {
			if !r.Attrs.IsControl() {
				visit(r)
			}
			if r.Offset+1 >= ends[r.Partition] {
				delete(ends, r.Partition)
			}
		})
	}
}

// list tries again while leaders move.
func (d *Drill) list(offsets func(context.Context, ...string) (kadm.ListedOffsets, error), topics ...string) (listed kadm.ListedOffsets) {
	d.t.Helper()
	Becomes(d.t, "offsets", func() string {
		var err error
		if listed, err = offsets(d.t.Context(), topics...); err == nil {
			err = listed.Error()
		}
		return fmt.Sprint(err)
	}, "<nil>")
	return listed
}
