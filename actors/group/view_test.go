package group

import (
	"testing"
	"time"

	"loupe/actors/message"
)

func TestWholeViewIsKeptUntilItIsOverdue(t *testing.T) {
	due := time.Unix(1000, 0)
	whole := &message.GroupView{Freshness: message.Freshness{GoodUntil: due}}
	for offset, want := range map[time.Duration]*message.GroupView{-time.Second: whole, time.Second: nil} {
		partial := &message.GroupView{Freshness: message.Freshness{ObservedAt: due.Add(offset)}, Lag: message.Lag{Partial: true}}
		if got := lastWhole(whole, partial); got != want {
			t.Errorf("%v from its due time: got %v, want %v", offset, got, want)
		}
	}
}
