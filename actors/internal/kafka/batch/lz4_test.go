package batch

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pierrec/lz4/v4"
)

func lz4Frame(t testing.TB, content []byte, options ...lz4.Option) []byte {
	var frame bytes.Buffer
	w := lz4.NewWriter(&frame)
	if err := w.Apply(options...); err != nil {
		t.Fatal(err)
	} else if _, err := w.Write(content); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return frame.Bytes()
}

func unpackLZ4(frame []byte) ([]byte, error) {
	return new(decompressor).decompress(codecLZ4, frame, 1<<20, nil)
}

func TestLZ4FramesOfEveryKindAreRead(t *testing.T) {
	noise := make([]byte, 100<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	content := slices.Concat(bytes.Repeat([]byte("abcdefg"), 20_000), noise, []byte("end"))
	for name, options := range map[string][]lz4.Option{
		"one block":    {lz4.BlockSizeOption(lz4.Block4Mb)},
		"as from Java": {lz4.BlockSizeOption(lz4.Block64Kb), lz4.ChecksumOption(false)},
		"every extra":  {lz4.BlockSizeOption(lz4.Block64Kb), lz4.BlockChecksumOption(true), lz4.SizeOption(uint64(len(content)))},
	} {
		frame := lz4Frame(t, content, options...)
		if got, err := unpackLZ4(slices.Concat(frame, frame)); err != nil || !bytes.Equal(got, slices.Concat(content, content)) {
			t.Errorf("%s: got %d bytes, error %v", name, len(got), err)
		}
		for _, cut := range []int{3, 9, len(frame) / 2, len(frame) - 1} {
			if _, err := unpackLZ4(frame[:cut]); err == nil {
				t.Errorf("%s: the first %d bytes passed for a frame", name, cut)
			}
		}
	}
}

func TestLZ4BlockMayReferToTheOneBefore(t *testing.T) {
	frame := slices.Concat([]byte{0x04, 0x22, 0x4d, 0x18, 0x40, 0x40, 0xc0},
		[]byte{4, 0, 0, 0x80}, []byte("abcd"),
		[]byte{9, 0, 0, 0, 0x00, 4, 0, 0x50}, []byte("efghi"), // four bytes from four back, and five more
		[]byte{0, 0, 0, 0})
	if got, err := unpackLZ4(frame); err != nil || string(got) != "abcdabcdefghi" {
		t.Fatalf("got %q, error %v", got, err)
	}
}

func FuzzLZ4(f *testing.F) {
	f.Add(lz4Frame(f, bytes.Repeat([]byte("abc"), 100), lz4.ChecksumOption(false)))
	f.Fuzz(func(t *testing.T, frame []byte) {
		got, err := unpackLZ4(frame)
		var want bytes.Buffer
		if _, libraryErr := want.ReadFrom(lz4.NewReader(bytes.NewReader(frame))); err == nil && libraryErr == nil && !bytes.HasPrefix(got, want.Bytes()) {
			t.Fatalf("got %q, want %q", got, want.Bytes())
		}
	})
}
