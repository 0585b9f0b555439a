package avro

import (
	"encoding/binary"
	"math"
)

// Each function here takes a position in data and returns the next, or failed.
// Given failed, it returns failed, so a caller need check only once.
const failed = math.MaxInt

func readLong(data []byte, at int) (n int64, next int) {
	if at >= len(data) {
		return 0, failed
	}
	if b := int64(data[at]); b < 0x80 {
		return b>>1 ^ -(b & 1), at + 1
	}
	n, size := binary.Varint(data[at:])
	if size <= 0 {
		return 0, failed
	}
	return n, at + size
}

func skipLong(data []byte, at int) int {
	for ; at < len(data); at++ {
		if data[at] < 0x80 {
			return at + 1
		}
	}
	return failed
}

func skipBytes(data []byte, at int, size int64) int {
	if size < 0 || size > int64(len(data)-at) {
		return failed
	}
	return at + int(size)
}

// readBytes reads a value of type bytes, string or fixed, or any other of one width.
func readBytes(data []byte, at, width int) (content []byte, next int) {
	size := int64(width)
	if width == varies {
		size, at = readLong(data, at)
	}
	if next = skipBytes(data, at, size); next == failed {
		return nil, failed
	}
	return data[at:next], next
}

// readCount begins a block of an array or a map. A count of zero ends them, as does failure.
func readCount(data []byte, at int) (count int64, next int) {
	if count, at = readLong(data, at); count >= 0 {
		return count, at
	}
	if _, at = readLong(data, at); at == failed || count == math.MinInt64 { // the block's size in bytes
		return 0, failed
	}
	return -count, at
}

func (n *node) readBranch(data []byte, at int) (branch *node, next int) {
	i, at := readLong(data, at)
	if at == failed || uint64(i) >= uint64(len(n.branches)) {
		return nil, failed
	}
	return n.branches[i], at
}

// skip passes one value that may nest room levels deep.
func (n *node) skip(data []byte, at, room int) int {
	if n.width != varies {
		return skipBytes(data, at, int64(n.width))
	}
	switch n.kind {
	case kindInt, kindLong, kindEnum:
		return skipLong(data, at)
	case kindBytes, kindString:
		size, at := readLong(data, at)
		return skipBytes(data, at, size)
	case kindUnion:
		if branch, at := n.readBranch(data, at); branch != nil {
			return branch.skip(data, at, room)
		}
		return failed
	}
	if room <= 0 {
		return failed
	}
	if n.kind != kindRecord {
		return n.skipBlocks(data, at, room-1)
	}
	for i := 0; i < len(n.fields) && at != failed; i++ {
		at = n.fields[i].typ.skip(data, at, room-1)
	}
	return at
}

func (n *node) skipBlocks(data []byte, at, room int) int {
	for {
		var count int64
		if count, at = readCount(data, at); count == 0 {
			return at
		}
		if n.kind == kindArray && n.items.width == 0 {
			continue // any other item takes a byte, so data bounds the loop below
		}
		for ; count > 0 && at != failed; count-- {
			if n.kind == kindMap {
				_, at = readBytes(data, at, varies)
			}
			at = n.items.skip(data, at, room)
		}
	}
}
