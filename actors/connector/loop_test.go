package connector

import (
	"testing"
	"time"

	"loupe/journal/state"
)

func TestAStepOfTheClockDoesNotLengthenTheGracePeriod(t *testing.T) {
	now := time.Now()
	for ago, want := range map[time.Duration]time.Duration{10 * time.Second: 70 * time.Second, -5 * time.Hour: time.Minute} {
		var (
			l    loop
			last state.Restart
		)
		last.Number, last.At = 1, now.UTC().Add(-ago)
		l.sinceAttempt(last, now)
		if got := l.sinceAttempt(last, now.Add(time.Minute)); got != want {
			t.Errorf("a minute after the journal put the attempt %v ago, it is %v ago; want %v", ago, got, want)
		}
	}
}
