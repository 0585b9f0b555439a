package batch

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"loupe/actors/message"
)

type copied struct {
	Offset, Timestamp int64
	Key, Value        []byte
	Headers           []kgo.RecordHeader
}

func decodeAll(d *Decoder, p *kmsg.FetchResponseTopicPartition, from, end int64) (records []copied, next int64, err error) {
	next, err = d.Decode(p, from, end, func(r *Record) bool {
		c := copied{Offset: r.Offset, Timestamp: r.Timestamp, Key: bytes.Clone(r.Key), Value: bytes.Clone(r.Value)}
		for name, value := range r.Headers() {
			c.Headers = append(c.Headers, kgo.RecordHeader{Key: string(name), Value: bytes.Clone(value)})
		}
		records = append(records, c)
		return true
	})
	return records, next, err
}

func fetched(batches ...[]byte) *kmsg.FetchResponseTopicPartition {
	return &kmsg.FetchResponseTopicPartition{RecordBatches: slices.Concat(batches...)}
}

func batchOf(base int64, c compression, values ...string) []byte {
	records := make([]kmsg.Record, len(values))
	for i, v := range values {
		records[i] = kmsg.Record{OffsetDelta: int32(i), Value: []byte(v)}
	}
	return encodeBatch(kmsg.RecordBatch{FirstOffset: base, LastOffsetDelta: int32(len(values) - 1)}, c, records...)
}

func TestDecodeAgreesWithFranzGo(t *testing.T) {
	d := &Decoder{MaxBytes: 1 << 20}
	reference := kgo.DefaultDecompressor()
	for seed := range uint64(300) {
		log := newRandomLog(seed)
		from := log.random.Int64N(log.end)
		end := from + 1 + log.random.Int64N(2*log.end)
		p := log.fetch(from)

		got, next, err := decodeAll(d, p, from, end)
		theirs, theirNext := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{Offset: from, IsolationLevel: kgo.ReadCommitted()}, p, reference, nil)
		if err != nil || theirs.Err != nil {
			t.Fatalf("seed %d: our error %v, their error %v", seed, err, theirs.Err)
		}
		var want []copied
		for _, r := range theirs.Records {
			if r.Offset < end {
				want = append(want, copied{r.Offset, r.Timestamp.UnixMilli(), r.Key, r.Value, append([]kgo.RecordHeader(nil), r.Headers...)})
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("seed %d (-franz-go +ours):\n%s", seed, diff)
		}
		if next != min(theirNext, end) {
			t.Fatalf("seed %d: next offset %d, want %d", seed, next, min(theirNext, end))
		}
	}
}

func TestStoppingResumesAfterTheLastVisitedRecord(t *testing.T) {
	d := &Decoder{MaxBytes: 1 << 20}
	p := fetched(batchOf(10, uncompressed, "a", "b", "c"), batchOf(13, uncompressed, "d"))
	next, err := d.Decode(p, 10, 14, func(r *Record) bool { return string(r.Value) != "b" })
	if next != 12 || err != nil {
		t.Fatalf("got next %d and error %v, want 12", next, err)
	}
}

func TestLastHeaderOfANameWins(t *testing.T) {
	headers := []kmsg.Header{{Key: "a", Value: []byte("1")}, {Key: "empty", Value: []byte{}}, {Key: "a", Value: []byte("2")}}
	var got [][]byte
	d := &Decoder{MaxBytes: 1 << 20}
	_, err := d.Decode(fetched(encodeBatch(kmsg.RecordBatch{}, uncompressed, kmsg.Record{Headers: headers})), 0, 1, func(r *Record) bool {
		got = [][]byte{r.Header("a"), r.Header("empty"), r.Header("absent")}
		return true
	})
	if diff := cmp.Diff([][]byte{[]byte("2"), {}, nil}, got); diff != "" || err != nil {
		t.Fatalf("error %v, diff:\n%s", err, diff)
	}
}

func TestSizeCapIsExactForEveryCodec(t *testing.T) {
	value := strings.Repeat("large ", 50_000)
	size := int64(len(batchOf(0, uncompressed, value)) - payloadAt)
	for _, c := range compressions {
		t.Run(c.name, func(t *testing.T) {
			p := fetched(batchOf(0, c, value))
			got, _, err := decodeAll(&Decoder{MaxBytes: size}, p, 0, 1)
			if err != nil || len(got) != 1 || string(got[0].Value) != value {
				t.Errorf("at the cap: %d records, error %v", len(got), err)
			}
			_, _, err = decodeAll(&Decoder{MaxBytes: size - 1}, p, 0, 1)
			if !errors.Is(err, message.OverLimit) || !strings.Contains(err.Error(), "limits.recordBatch") {
				t.Errorf("over the cap: error %v", err)
			}
		})
	}
}

func TestDamageIsReportedAfterTheRecordsBeforeIt(t *testing.T) {
	damages := map[string]func(b []byte){
		"flipped bit":          func(b []byte) { b[len(b)-2] ^= 1 },
		"negative length":      func(b []byte) { b[lengthAt] = 0xff },
		"negative offset":      func(b []byte) { b[baseOffsetAt] = 0xff },
		"future format":        func(b []byte) { b[magicAt] = 3 },
		"unknown codec":        func(b []byte) { b[attributesAt+1] = 7; seal(b) },
		"payload is not gzip":  func(b []byte) { b[attributesAt+1] = byte(codecGzip); seal(b) },
		"record past the end":  func(b []byte) { b[payloadAt] = 0x7e; seal(b) },
		"offset outside batch": func(b []byte) { b[payloadAt+3] = 0x10; seal(b) },
		"missing header":       func(b []byte) { b[len(b)-1] = 2; seal(b) },
	}
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			bad := batchOf(1, uncompressed, "bad")
			damage(bad)
			got, next, err := decodeAll(&Decoder{MaxBytes: 1 << 20}, fetched(batchOf(0, uncompressed, "good"), bad), 0, 2)
			if len(got) != 1 || next != 1 || !errors.Is(err, ErrCorrupt) {
				t.Errorf("got %d records, next %d, error %v", len(got), next, err)
			}
		})
	}
}

func TestOldMessageFormatIsNamed(t *testing.T) {
	old := kmsg.MessageV1{Magic: 1, MessageSize: 23, Value: []byte("a")}
	_, _, err := decodeAll(&Decoder{MaxBytes: 1 << 20}, fetched(old.AppendTo(nil)), 0, 1)
	if err == nil || !strings.Contains(err.Error(), "before Kafka 0.11") {
		t.Fatalf("got error %v", err)
	}
}

func TestDecodingAllocatesNothing(t *testing.T) {
	d := &Decoder{MaxBytes: 1 << 20}
	p := fetched(batchOf(0, uncompressed, "a", "b", "c"))
	allocations := testing.AllocsPerRun(10, func() {
		if _, err := d.Decode(p, 0, 3, func(*Record) bool { return true }); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Fatalf("got %v allocations", allocations)
	}
}

func FuzzDecode(f *testing.F) {
	for _, c := range compressions {
		f.Add(batchOf(0, c, "a", "", "ccc"))
	}
	f.Add(newRandomLog(1).fetch(0).RecordBatches)
	d := &Decoder{MaxBytes: 1 << 18}
	f.Fuzz(func(t *testing.T, data []byte) {
		inputs := [][]byte{data}
		if len(data) >= payloadAt {
			inputs = append(inputs, seal(bytes.Clone(data))) // or the checksum would stop nearly every input
		}
		for _, input := range inputs {
			records, next, _ := decodeAll(d, fetched(input), 0, math.MaxInt64)
			previous := int64(-1)
			for _, r := range records {
				if r.Offset <= previous || r.Offset >= next {
					t.Fatalf("offset %d follows %d, with next %d", r.Offset, previous, next)
				}
				previous = r.Offset
			}
		}
	})
}
