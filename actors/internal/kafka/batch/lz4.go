package batch

import (
	"encoding/binary"
	"errors"

	"github.com/pierrec/lz4/v4"
)

// The frame is walked here, and only its blocks are left to the library. The library's reader
// copies each block twice and hashes the result, which took a quarter of a search's time; the
// batch's own checksum has already covered every byte.

const (
	lz4Magic = 0x184d2204
	// The bits of a frame's first flag byte.
	lz4Version           = 0xc0
	lz4IndependentBlocks = 0x20
	lz4BlockChecksums    = 0x10
	lz4ContentSize       = 0x08
	lz4ContentChecksum   = 0x04
	lz4Dictionary        = 0x01

	lz4Uncompressed = 1 << 31 // in a block's size
	lz4Window       = 64 << 10
	// lz4MostGrowth is how many bytes one byte of a block can stand for.
	lz4MostGrowth = 255
)

var errLZ4Frame = errors.New("not a whole lz4 frame")

func (d *decompressor) fillFromLZ4(data []byte) (out []byte, err error) {
	for out = d.buffer[:0]; len(data) > 0 && err == nil; {
		out, data, err = appendLZ4Frame(out, data)
	}
	return out, err
}

// appendLZ4Frame never grows out.
func appendLZ4Frame(out, data []byte) (_, rest []byte, err error) {
	const shortestHeader = 7
	if len(data) < shortestHeader || binary.LittleEndian.Uint32(data) != lz4Magic || data[4]&(lz4Version|lz4Dictionary) != 0x40 {
		return nil, nil, errLZ4Frame
	}
	flags, start, largestBlock := data[4], len(out), 1<<(8+2*(data[5]>>4&7))
	optional := func(flag byte, size int) int {
		if flags&flag == 0 {
			return 0
		}
		return size
	}
	for at := shortestHeader + optional(lz4ContentSize, 8); len(data) >= at+4; {
		word := binary.LittleEndian.Uint32(data[at:])
		size := int(word &^ lz4Uncompressed)
		if at += 4; word == 0 && at+optional(lz4ContentChecksum, 4) <= len(data) {
			return out, data[at+optional(lz4ContentChecksum, 4):], nil
		} else if word == 0 || size > len(data)-at {
			break
		}
		block, room := data[at:at+size], out[len(out):cap(out)]
		at += size + optional(lz4BlockChecksums, 4)
		if word&lz4Uncompressed != 0 {
			if size > len(room) {
				return nil, nil, errBufferFull
			}
			out = append(out, block...)
			continue
		}
		var window []byte
		if flags&lz4IndependentBlocks == 0 {
			window = out[max(start, len(out)-lz4Window):]
		}
		// The library gives one error for a damaged block and for too little room.
		n, err := lz4.UncompressBlockWithDict(block, room, window)
		if err != nil && len(room) < min(largestBlock, size*lz4MostGrowth) {
			return nil, nil, errBufferFull
		} else if err != nil {
			return nil, nil, err
		}
		out = out[:len(out)+n]
	}
	return nil, nil, errLZ4Frame
}
