package batch

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

type abortedTransaction = kmsg.FetchResponseTopicPartitionAbortedTransaction

// abortedTransactions tracks which producers are inside an aborted transaction as batches go by.
// The broker sends such records anyway, with only the first offset of each transaction.
type abortedTransactions struct {
	ahead []abortedTransaction // latest first
	open  map[int64]bool       // by producer id
}

func (a *abortedTransactions) reset(list []abortedTransaction) {
	a.ahead = append(a.ahead[:0], list...)
	slices.SortFunc(a.ahead, func(x, y abortedTransaction) int { return cmp.Compare(y.FirstOffset, x.FirstOffset) })
	if a.open == nil {
		a.open = map[int64]bool{}
	}
	clear(a.open)
}

func (a *abortedTransactions) beginUpTo(offset int64) {
	for last := len(a.ahead) - 1; last >= 0 && a.ahead[last].FirstOffset <= offset; last-- {
		a.open[a.ahead[last].ProducerID] = true
		a.ahead = a.ahead[:last]
	}
}

func (a *abortedTransactions) isOpen(producer int64) bool { return a.open[producer] }
func (a *abortedTransactions) end(producer int64)         { delete(a.open, producer) }

// isAbortMarker reads a control record's key: a 16-bit version, then a 16-bit type.
func isAbortMarker(key []byte) bool {
	const abort = 0
	return len(key) >= 4 && binary.BigEndian.Uint16(key[2:]) == abort
}
