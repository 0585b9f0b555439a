package run

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"loupe/actors/internal/scan"
	"loupe/actors/message"
)

func TestRowsKeepNullEmptyAndBinaryApart(t *testing.T) {
	c := newCluster(t, 1)
	at := time.UnixMilli(1_900_000_000_000)
	c.send(c.producer(),
		&kgo.Record{Timestamp: at},
		&kgo.Record{Timestamp: at, Key: []byte{}, Value: []byte{}},
		&kgo.Record{Timestamp: at, Key: []byte("null"), Value: []byte("null")},
		&kgo.Record{Timestamp: at, Key: []byte{0, 0xff}, Value: []byte("{\"id\":\n9223372036854775807}"),
			Headers: []kgo.RecordHeader{{Key: "trace", Value: []byte("t1")}}},
	)
	row := func(offset int64, key *string, value string, keySize, valueSize int32) message.Row {
		return message.Row{Topic: topic, Offset: offset, Timestamp: at.UnixMilli(), Key: key, Value: []byte(value), KeySize: keySize, ValueSize: valueSize}
	}
	equal(t, c.query("SELECT * FROM t").rows, []message.Row{
		row(0, nil, `null`, 0, 0), row(1, new(""), `""`, 0, 0), row(2, new("null"), `"null"`, 4, 4), row(3, new("\x00\\xff"), `{"id":9223372036854775807}`, 2, 27),
	})
	equal(t, c.query("SELECT _offset FROM t WHERE _headers.trace = 't1'").values(), []string{`{"_offset":3}`})
}

func TestEveryCodecIsReadInOrderAndCounted(t *testing.T) {
	for _, codec := range []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
		c := newCluster(t, 5)
		c.fill(4, kgo.ProducerBatchCompression(codec))
		r := c.query("SELECT n FROM t WHERE n >= 100 AND n = _offset")
		must(t, r.err)
		for p := range int32(4) {
			equal(t, r.offsets(p), span(100, filled))
		}
		equal(t, r.QuerySummary, message.QuerySummary{
			Reason:   message.StopEnd,
			Progress: message.Progress{Rows: 800, RowBytes: 800 * int64(len(`{"n":100}`)), Scanned: 4 * filled, Fetched: r.Fetched, Covered: 4 * filled, ToCover: 4 * filled, RowLimit: c.limits.Rows},
			Ranges:   []message.OffsetRange{{End: filled}, {Partition: 1, End: filled}, {Partition: 2, End: filled}, {Partition: 3, End: filled}, {Partition: 4}},
		})
	}
}

func TestOnlyCommittedRecordsAreRead(t *testing.T) {
	c := newCluster(t, 1)
	producer := c.producer(kgo.TransactionalID("writer"))
	transact := func(value string, outcome kgo.TransactionEndTry) {
		must(t, producer.BeginTransaction())
		c.send(producer, kgo.StringRecord(value))
		// The client can finish its first write before it has noted the partition, and would then abort.
		for leader := int32(-1); leader < 0; leader, _, _ = producer.PartitionLeader(topic, 0) {
			runtime.Gosched()
		}
		must(t, producer.EndTransaction(t.Context(), outcome))
	}
	transact("first", kgo.TryCommit)
	transact("aborted", kgo.TryAbort)
	transact("second", kgo.TryCommit)
	transact("aborted last", kgo.TryAbort)
	check := func(withheld int64) {
		r := c.query("SELECT * FROM t")
		must(t, r.err)
		equal(t, r.values(), []string{`"first"`, `"second"`})
		equal(t, r.Ranges, []message.OffsetRange{{End: 8, Withheld: withheld}})
	}
	check(0)

	must(t, producer.BeginTransaction())
	c.send(producer, kgo.StringRecord("open"))
	c.send(c.producer(), kgo.StringRecord("behind the open one"))
	check(2)
}

func TestCompactedGapsAreCrossed(t *testing.T) {
	c := newCluster(t, 1)
	producer := c.producer()
	for _, key := range []string{"a", "b", "a", "a", "c", "a", "d"} {
		c.send(producer, kgo.KeyStringRecord(key, "v"))
	}
	c.Compact()
	r := c.query("SELECT * FROM t")
	must(t, r.err)
	equal(t, r.offsets(0), []int64{1, 4, 5, 6})
}

func TestRecordsWrittenAfterTheStartAreLeftOut(t *testing.T) {
	c := newCluster(t, 1)
	c.fill(1)
	producer := c.producer()
	r := c.queryWith("SELECT n FROM t", func() error { return producer.ProduceSync(t.Context(), kgo.StringRecord("late")).FirstErr() })
	must(t, r.err)
	equal(t, r.offsets(0), span(0, filled))
}

func TestLimitStopsTheFetching(t *testing.T) {
	c := newCluster(t, 6)
	c.fill(6)
	r := c.query("SELECT * FROM t LIMIT 10")
	if r.err != nil || r.Reason != message.StopLimit || len(r.rows) != 10 || r.Fetched == 0 || r.Fetched > 6*32<<10 {
		t.Fatalf("got %d rows, %+v, error %v", len(r.rows), r.QuerySummary, r.err)
	}
}

func TestLimitSkipAndRowCap(t *testing.T) {
	c := newCluster(t, 1)
	c.fill(1)
	c.limits.Rows = 5
	for clause, want := range map[string]struct {
		from, to int64
		reason   message.StopReason
	}{
		"":                             {0, 5, message.StopRowCap},
		"LIMIT 0":                      {0, 0, message.StopLimit},
		"LIMIT 7":                      {0, 7, message.StopLimit},
		"LIMIT 270, 3":                 {270, 273, message.StopLimit},
		"LIMIT 1, 9223372036854775807": {1, filled, message.StopEnd},
	} {
		r := c.query("SELECT n FROM t " + clause)
		if r.err != nil || r.Reason != want.reason || !slices.Equal(r.offsets(0), span(want.from, want.to)) {
			t.Errorf("%q: got offsets %v, reason %q, error %v", clause, r.offsets(0), r.Reason, r.err)
		}
	}
}

func TestPartitionsOfOneLeaderTakeTurns(t *testing.T) {
	c := newCluster(t, 2)
	must(t, c.MoveTopicPartition(topic, 1, 0))
	c.fill(2)
	c.parallel = 1
	r := c.query("SELECT n FROM t LIMIT 60")
	if len(r.offsets(0)) == 0 || len(r.offsets(1)) == 0 {
		t.Fatalf("got %v and %v, error %v", r.offsets(0), r.offsets(1), r.err)
	}
}

func TestUndecodableRecordsAreCounted(t *testing.T) {
	c := newCluster(t, 1)
	c.send(c.producer(), kgo.StringRecord(`{"a":`), kgo.StringRecord(strings.Repeat("[", 9)+strings.Repeat("]", 9)), kgo.StringRecord(`{}`))
	detected, declared := c.query("SELECT * FROM t"), c.query("SELECT * FROM t WHERE _vtype = JSON")
	equal(t, detected.values(), []string{`"{\"a\":"`, `{}`})
	equal(t, detected.Skipped, 1)
	equal(t, declared.values(), []string{`{}`})
	equal(t, declared.Skipped, 2)
	equal(t, c.query("SELECT a FROM t").Skipped, 2)

	shown := c.query("SET show.bad.records=true; SELECT * FROM t WHERE _vtype = JSON LIMIT 1")
	equal(t, shown.values(), []string{`"eyJhIjo="`})
	if r := c.query("SET skip.bad.records=false; SELECT _offset FROM t WHERE _offset % 2 = 1"); r.err == nil || !strings.Contains(r.err.Error(), "offset 0 of partition 0") {
		t.Fatalf("got error %v", r.err)
	}
}

func TestUnknownTopicIsNotFound(t *testing.T) {
	if r := newCluster(t, 1).query("SELECT * FROM absent"); message.KindOf(r.err) != message.NotFound {
		t.Fatalf("got error %v", r.err)
	}
}

func TestErrorFromEmitEndsTheQuery(t *testing.T) {
	c := newCluster(t, 3)
	c.fill(3)
	gone := errors.New("gone")
	r := c.queryWith("SELECT n FROM t", func() error { return gone })
	if !errors.Is(r.err, gone) || len(r.rows) != 0 || r.Rows != 0 || len(r.Ranges) != 3 {
		t.Fatalf("got %d rows, %+v, error %v", len(r.rows), r.QuerySummary, r.err)
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	c := newCluster(t, 3)
	c.fill(3)
	r := c.queryWith("SELECT n FROM t", func() error { panic("boom") })
	if e, ok := errors.AsType[*scan.PanicError](r.err); !ok || e.Cause != "boom" {
		t.Fatalf("got error %v", r.err)
	}
}

func TestSearchWithoutMatchesReportsProgressAndCanBeCancelled(t *testing.T) {
	c := newCluster(t, 1)
	c.fill(1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	summary, err := c.start(ctx, "SELECT * FROM t WHERE n < 0", func(_ []message.Row, progress message.Progress) error {
		if progress.Scanned > 0 {
			cancel()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) || summary.Scanned == 0 || summary.Scanned == filled {
		t.Fatalf("got %+v, error %v", summary, err)
	}
}

func TestAliasBeatsAFieldOfItsName(t *testing.T) {
	c := newCluster(t, 1)
	c.send(c.producer(), kgo.StringRecord(`{"q":5}`), kgo.StringRecord(`{"q":5}`))
	equal(t, c.query("SELECT SUM(q) AS q FROM t GROUP BY q HAVING q = 10").values(), []string{`{"q":10}`})
}
