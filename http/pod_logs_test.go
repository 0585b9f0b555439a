package http

import (
	"slices"
	"testing"
	"time"

	"loupe/actors/message"
)

func TestAFollowedLogKeepsASlowPodsLines(t *testing.T) {
	line := func(pod string, second int64) message.ProcessorLogLine {
		return message.ProcessorLogLine{Runner: pod, Time: time.Unix(second, 0)}
	}
	sent := make(newestLines)
	sent.unseen([]message.ProcessorLogLine{line("slow", 1), line("quick", 3)})
	got := sent.unseen([]message.ProcessorLogLine{line("slow", 1), line("slow", 2), line("quick", 3)})
	if want := []message.ProcessorLogLine{line("slow", 2)}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
