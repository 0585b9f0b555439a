// Package state is what operators share in keeping their state: keys, stream time and expiry.
// docs/processors/engine.md describes the stored formats.
package state

import (
	"encoding/binary"
	"fmt"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/stream"
)

const (
	// Version is the first byte of every stored value.
	Version = 1
	// MaxRecordBytes caps a key and its value, so that their changelog record fits Kafka's default limit.
	MaxRecordBytes = 990_000
)

// Space is one operator's part of a store.
type Space struct {
	stream.Store
	node int
	part byte
}

// In returns a space that overlaps no other. part tells the operators of one node apart.
func In(store stream.Store, node int, part byte) Space { return Space{store, node, part} }

// AppendKey begins a key. kind tells an operator's kinds of record apart.
func (s Space) AppendKey(dst []byte, kind byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(s.node)), s.part, kind) //nolint:gosec // nodes count from 0
}

// Save is Put for a value that may have outgrown a changelog record. what names it for the user.
func (s Space) Save(what string, key, data []byte) error {
	if size := len(key) + len(data); size > MaxRecordBytes {
		return s.Failf("%s takes %d bytes, and the most that can be stored is %d", what, size, MaxRecordBytes)
	}
	return s.Put(key, data)
}

// Failf returns a failure that names the operator's SELECT.
func (s Space) Failf(format string, args ...any) error {
	return &stream.Failure{Reason: fmt.Sprintf("in SELECT number %d, ", s.node+1) + fmt.Sprintf(format, args...)}
}

// Damaged is the failure for stored bytes that cannot be read.
func (s Space) Damaged() error {
	return s.Failf("the stored state is damaged, or a later version of Loupe wrote it")
}

// Read begins to read a stored value, after its version.
func Read(data []byte) value.Reader {
	if len(data) == 0 || data[0] != Version {
		return value.Reader{Err: value.ErrDamaged}
	}
	return value.Reader{Rest: data[1:]}
}

// OrderedBytes is the width of a number in a key.
const OrderedBytes = 8

// AppendOrdered appends n so that keys sort by it. A bound below zero is taken as zero.
func AppendOrdered(dst []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(max(n, 0)))
}

// Ordered reads what AppendOrdered wrote.
func Ordered(key []byte) int64 { return int64(binary.BigEndian.Uint64(key)) } //nolint:gosec // it was an int64
