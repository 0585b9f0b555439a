package batch

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// Java and librdkafka compress as a stream, so their frames do not state a size. One larger than
// the first buffer once passed for corrupt.
func TestZstdFrameOfUnstatedSizeOutgrowsTheBuffer(t *testing.T) {
	for _, lines := range []int{100, 800, 5000, 30_000} {
		var content, frame bytes.Buffer
		for n := range lines {
			fmt.Fprintf(&content, "%0100d", n*n)
		}
		w, _ := zstd.NewWriter(&frame) // only options can fail
		if _, err := w.Write(content.Bytes()); errors.Join(err, w.Flush(), w.Close()) != nil {
			t.Fatal("cannot compress")
		}
		if got, err := new(decompressor).decompress(codecZstd, frame.Bytes(), 1<<24, nil); err != nil || !bytes.Equal(got, content.Bytes()) {
			t.Errorf("%d bytes: got %d, error %v", content.Len(), len(got), err)
		}
		if _, err := new(decompressor).decompress(codecZstd, frame.Bytes()[:frame.Len()/2], 1<<24, nil); !errors.Is(err, ErrCorrupt) {
			t.Errorf("half a frame of %d bytes: got error %v", content.Len(), err)
		}
	}
}
