package batch

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy/xerial"
	"github.com/klauspost/compress/zstd"

	"loupe/actors/message"
)

type codec uint8

const (
	codecNone codec = iota
	codecGzip
	codecSnappy
	codecLZ4
	codecZstd
)

const (
	firstBufferBytes = 64 << 10
	// zstdStateBytes is about what that codec holds for its tables and for one block.
	zstdStateBytes = 256 << 10
)

var errBufferFull = errors.New("the buffer is full")

// decompressor holds one output buffer and, once they are needed, each codec's state.
type decompressor struct {
	buffer []byte
	source bytes.Reader
	gzip   *gzip.Reader
	zstd   *zstd.Decoder
}

// decompress returns bytes that are valid until the next call.
//
// No codec reliably announces its size, so a batch that overflows the buffer is tried again in a
// larger one. The buffer is kept, which makes that rare, and never grows past the limit.
func (d *decompressor) decompress(c codec, data []byte, limit int64, grow func(int64) error) ([]byte, error) {
	if c == codecNone {
		if int64(len(data)) > limit {
			return nil, tooLarge(limit)
		}
		return data, nil
	}
	if c == codecZstd && d.zstd == nil && grow != nil {
		if err := grow(zstdStateBytes); err != nil {
			return nil, err
		}
	}
	for size := max(int64(len(d.buffer)), firstBufferBytes); ; size *= 2 {
		size = min(size, limit)
		if size != int64(len(d.buffer)) {
			if grow != nil {
				if err := grow(size - int64(len(d.buffer))); err != nil {
					return nil, err
				}
			}
			d.buffer = nil // so that a collection need not keep both
			d.buffer = make([]byte, size)
		}
		out, err := d.fillBuffer(c, data)
		switch {
		case err == nil:
			return out, nil
		case !errors.Is(err, errBufferFull):
			return nil, fmt.Errorf("%w: decompress: %w", ErrCorrupt, err)
		case size == limit:
			return nil, tooLarge(limit)
		}
	}
}

func tooLarge(limit int64) error {
	return message.OverLimit.Errorf("it holds more than %d bytes of records (limits.recordBatch)", limit)
}

func (d *decompressor) fillBuffer(c codec, data []byte) ([]byte, error) {
	switch c {
	case codecGzip:
		return d.fillFromGzip(data)
	case codecSnappy:
		return d.fillFromSnappy(data)
	case codecLZ4:
		return d.fillFromLZ4(data)
	case codecZstd:
		return d.fillFromZstd(data)
	default:
		return nil, fmt.Errorf("unknown codec %d", c)
	}
}

func (d *decompressor) fillFromGzip(data []byte) ([]byte, error) {
	if d.gzip == nil {
		d.gzip = new(gzip.Reader)
	}
	d.source.Reset(data)
	if err := d.gzip.Reset(&d.source); err != nil {
		return nil, err
	}
	return d.fillFrom(d.gzip)
}

// fillFromSnappy reads both the framing of Java's client and the bare blocks of the others.
func (d *decompressor) fillFromSnappy(data []byte) ([]byte, error) {
	out, err := xerial.DecodeCapped(d.buffer, data)
	if errors.Is(err, xerial.ErrDstTooSmall) {
		return nil, errBufferFull
	}
	return out, err
}

func (d *decompressor) fillFromZstd(data []byte) (out []byte, err error) {
	if d.zstd == nil {
		// Used only through DecodeAll, it starts no goroutine and needs no Close.
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return nil, err
		}
	}
	out, err = d.zstd.DecodeAll(data, d.buffer[:0])
	// In a frame that does not state its size, a block without room fails as if it were damaged.
	const largestBlock = 128<<10 + 64
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) || err != nil && len(d.buffer)-len(out) < largestBlock {
		return nil, errBufferFull
	}
	return out, err
}

func (d *decompressor) fillFrom(stream io.Reader) ([]byte, error) {
	for filled := 0; ; {
		room := d.buffer[filled:]
		if len(room) == 0 {
			room = make([]byte, 1) // only to learn whether the stream ends here
		}
		n, err := stream.Read(room)
		filled += n
		switch {
		case filled > len(d.buffer):
			return nil, errBufferFull
		case errors.Is(err, io.EOF):
			return d.buffer[:filled], nil
		case err != nil:
			return nil, err
		}
	}
}
