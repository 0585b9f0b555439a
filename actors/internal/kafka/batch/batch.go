package batch

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
)

// Where the fields of a batch's header begin.
const (
	baseOffsetAt      = 0
	lengthAt          = 8
	leaderEpochAt     = 12 // the length counts from here
	magicAt           = 16
	checksumAt        = 17
	attributesAt      = 21 // the checksum covers from here
	lastOffsetDeltaAt = 23
	baseTimestampAt   = 27
	maxTimestampAt    = 35
	producerAt        = 43
	countAt           = 57
	payloadAt         = 61
)

// The bits of a batch's attributes.
const (
	codecBits        = 0x07
	logAppendTimeBit = 0x08
	transactionalBit = 0x10
	controlBit       = 0x20
)

const supportedMagic = 2

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// recordBatch is the bytes of one whole batch with a valid header.
type recordBatch []byte

// cutBatch checks the first batch in data and splits it off. It is nil if data holds no whole batch.
func cutBatch(data []byte) (b recordBatch, rest []byte, err error) {
	if len(data) <= magicAt {
		return nil, nil, nil
	}
	switch magic := data[magicAt]; {
	case magic < supportedMagic:
		return nil, nil, fmt.Errorf("message format v%d, from before Kafka 0.11, is not supported", magic)
	case magic > supportedMagic:
		return nil, nil, fmt.Errorf("%w: unknown message format v%d", ErrCorrupt, magic)
	}
	size := leaderEpochAt + int64(recordBatch(data).int32At(lengthAt))
	if size < payloadAt {
		return nil, nil, fmt.Errorf("%w: the batch is shorter than its header", ErrCorrupt)
	}
	if size > int64(len(data)) {
		return nil, nil, nil
	}
	b = data[:size]
	if crc32.Checksum(b[attributesAt:], castagnoli) != binary.BigEndian.Uint32(b[checksumAt:]) {
		return nil, nil, fmt.Errorf("%w: the checksum does not match", ErrCorrupt)
	}
	if b.count() < 0 || b.baseOffset() < 0 || b.lastOffset() < b.baseOffset() || b.lastOffset() == math.MaxInt64 {
		return nil, nil, fmt.Errorf("%w: the offsets or the record count are impossible", ErrCorrupt)
	}
	return b, data[size:], nil
}

func (b recordBatch) baseOffset() int64 { return b.int64At(baseOffsetAt) }
func (b recordBatch) lastOffset() int64 {
	return b.baseOffset() + int64(b.int32At(lastOffsetDeltaAt))
}
func (b recordBatch) producer() int64       { return b.int64At(producerAt) }
func (b recordBatch) count() int32          { return b.int32At(countAt) }
func (b recordBatch) payload() []byte       { return b[payloadAt:] }
func (b recordBatch) codec() codec          { return codec(b.attributes() & codecBits) }
func (b recordBatch) isControl() bool       { return b.attributes()&controlBit != 0 }
func (b recordBatch) isTransactional() bool { return b.attributes()&transactionalBit != 0 }

// timestamp resolves a record's delta. A broker that stamps its own time rewrites only the header.
func (b recordBatch) timestamp(delta int64) int64 {
	if b.attributes()&logAppendTimeBit != 0 {
		return b.int64At(maxTimestampAt)
	}
	return b.int64At(baseTimestampAt) + delta
}

func (b recordBatch) attributes() uint16   { return binary.BigEndian.Uint16(b[attributesAt:]) }
func (b recordBatch) int32At(at int) int32 { return int32(binary.BigEndian.Uint32(b[at:])) }
func (b recordBatch) int64At(at int) int64 { return int64(binary.BigEndian.Uint64(b[at:])) }
