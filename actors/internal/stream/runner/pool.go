package runner

import (
	"math/bits"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// recordPool lends kgo the slices that it decodes batches into.
type recordPool struct{}

var (
	records    slicePool[kgo.Record]
	rawRecords slicePool[kmsg.Record]
)

func (recordPool) GetRecords(n int) []kgo.Record   { return records.get(n) }
func (recordPool) PutRecords(s []kgo.Record)       { records.put(s) }
func (recordPool) GetKRecords(n int) []kmsg.Record { return rawRecords.get(n) }
func (recordPool) PutKRecords(s []kmsg.Record)     { rawRecords.put(s) }

// slicePool has a pool for each power of two, so that a small batch never holds a large slice.
type slicePool[T any] [bits.UintSize]sync.Pool

func (p *slicePool[T]) get(n int) []T {
	class := bits.Len(uint(max(n, 1) - 1))
	if s, ok := p[class].Get().(*[]T); ok {
		return *s
	}
	return make([]T, 1<<class)
}

func (p *slicePool[T]) put(s []T) { p[bits.Len(uint(cap(s)))-1].Put(&s) }
