package batch

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"slices"

	"github.com/klauspost/compress/snappy/xerial"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// compression is one way in which producers compress a batch.
type compression struct {
	name     string
	codec    codec
	compress func([]byte) []byte
}

var (
	uncompressed = compression{"none", codecNone, func(data []byte) []byte { return data }}
	compressions = []compression{
		uncompressed,
		{"gzip", codecGzip, compressWith(kgo.GzipCompression())},
		{"snappy", codecSnappy, compressWith(kgo.SnappyCompression())},
		{"xerial", codecSnappy, func(data []byte) []byte { return xerial.Encode(nil, data) }},
		{"lz4", codecLZ4, compressWith(kgo.Lz4Compression())},
		{"zstd", codecZstd, compressWith(kgo.ZstdCompression())},
	}
)

func compressWith(c kgo.CompressionCodec) func([]byte) []byte {
	compressor, err := kgo.DefaultCompressor(c)
	if err != nil {
		panic(err)
	}
	return func(data []byte) []byte {
		out, _ := compressor.Compress(new(bytes.Buffer), data)
		return out
	}
}

func encodeBatch(header kmsg.RecordBatch, c compression, records ...kmsg.Record) []byte {
	var payload []byte
	for _, r := range records {
		body := r.AppendTo(nil)[1:] // without the length, which is still zero
		payload = append(binary.AppendVarint(payload, int64(len(body))), body...)
	}
	if len(records) > 0 {
		header.Attributes |= int16(c.codec)
		header.Records = c.compress(payload)
	}
	header.Magic = supportedMagic
	header.NumRecords = int32(len(records))
	return seal(header.AppendTo(nil))
}

// seal sets a batch's length and checksum.
func seal(b []byte) []byte {
	binary.BigEndian.PutUint32(b[lengthAt:], uint32(len(b)-leaderEpochAt))
	binary.BigEndian.PutUint32(b[checksumAt:], crc32.Checksum(b[attributesAt:], castagnoli))
	return b
}

// randomLog is a partition with interleaved transactions, compacted gaps and every codec.
type randomLog struct {
	random  *rand.Rand
	batches []recordBatch
	aborts  []abort
	began   map[int64]int64 // the first offset of each producer's open transaction
	end     int64
}

type abort struct {
	abortedTransaction
	marker int64
}

func newRandomLog(seed uint64) *randomLog {
	const producers = 3
	l := &randomLog{random: rand.New(rand.NewPCG(seed, 0)), began: map[int64]int64{}}
	for range 1 + l.random.IntN(20) {
		producer := l.random.Int64N(producers+1) - 1
		if _, open := l.began[producer]; open && l.random.IntN(2) == 0 {
			l.endTransaction(producer)
		} else {
			l.produce(producer)
		}
	}
	for producer := range int64(producers) {
		if _, open := l.began[producer]; open {
			l.endTransaction(producer)
		}
	}
	return l
}

func (l *randomLog) produce(producer int64) {
	header := kmsg.RecordBatch{
		FirstOffset:     l.end + l.random.Int64N(3),
		LastOffsetDelta: l.random.Int32N(6),
		FirstTimestamp:  1_700_000_000_000,
		MaxTimestamp:    1_800_000_000_000,
		ProducerID:      producer,
		Attributes:      int16(l.random.IntN(2) * logAppendTimeBit),
	}
	if producer >= 0 {
		header.Attributes |= transactionalBit
		if _, open := l.began[producer]; !open {
			l.began[producer] = header.FirstOffset
		}
	}
	var records []kmsg.Record
	for delta := range header.LastOffsetDelta + 1 {
		if l.random.IntN(3) == 0 {
			continue // compacted away
		}
		r := kmsg.Record{OffsetDelta: delta, TimestampDelta64: l.random.Int64N(2000) - 1000, Key: l.bytes(), Value: l.bytes()}
		for range l.random.IntN(3) {
			r.Headers = append(r.Headers, kmsg.Header{Key: string(l.bytes()), Value: l.bytes()})
		}
		records = append(records, r)
	}
	l.add(encodeBatch(header, compressions[l.random.IntN(len(compressions))], records...))
}

func (l *randomLog) endTransaction(producer int64) {
	commit := byte(l.random.IntN(2))
	if commit == 0 {
		l.aborts = append(l.aborts, abort{abortedTransaction{ProducerID: producer, FirstOffset: l.began[producer]}, l.end})
	}
	delete(l.began, producer)
	header := kmsg.RecordBatch{FirstOffset: l.end, ProducerID: producer, Attributes: transactionalBit | controlBit}
	l.add(encodeBatch(header, uncompressed, kmsg.Record{Key: []byte{0, 0, 0, commit}, Value: make([]byte, 6)}))
}

func (l *randomLog) add(b recordBatch) {
	l.batches = append(l.batches, b)
	l.end = b.lastOffset() + 1
}

func (l *randomLog) bytes() []byte {
	if l.random.IntN(5) == 0 {
		return nil
	}
	return bytes.Repeat([]byte{byte(l.random.Uint32())}, l.random.IntN(4)*l.random.IntN(60))
}

// fetch answers as a broker does: from the batch that holds the offset, cut off at any byte.
func (l *randomLog) fetch(from int64) *kmsg.FetchResponseTopicPartition {
	p := &kmsg.FetchResponseTopicPartition{}
	for _, b := range l.batches {
		if b.lastOffset() >= from {
			p.RecordBatches = append(p.RecordBatches, b...)
		}
	}
	if l.random.IntN(2) == 0 {
		p.RecordBatches = slices.Clip(p.RecordBatches[:l.random.IntN(len(p.RecordBatches)+1)])
	}
	for _, a := range l.aborts {
		if a.marker >= from {
			p.AbortedTransactions = append(p.AbortedTransactions, a.abortedTransaction)
		}
	}
	return p
}
