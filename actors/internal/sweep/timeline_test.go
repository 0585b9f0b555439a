package sweep

import (
	"math/rand/v2"
	"testing"
	"time"
)

// A day of bursts and silences, swept every ten seconds, against the true time of each record.
func TestTimelineDatesOffsetsWithinAShareOfTheirAge(t *testing.T) {
	const interval = 10_000
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 1))
		line, written, now, busy := timeline{{0, 0}}, []int64{}, int64(0), true
		for now < 24*3600*1000 {
			if now += interval; random.IntN(100) == 0 {
				busy = !busy
			}
			for n := random.IntN(20); busy && n > 0; n-- {
				written = append(written, now)
			}
			line = line.with(mark{now, int64(len(written))})
		}
		if len(line) > maxMarks {
			t.Fatalf("the timeline has %d marks", len(line))
		}
		for range 500 {
			offset := len(written) - 1 - random.IntN(len(written))>>random.IntN(16)
			estimate, within := line.writtenAt(int64(offset))
			age, miss := now-written[offset], max(estimate.UnixMilli()-written[offset], written[offset]-estimate.UnixMilli())
			if !within || miss > interval+age/4 {
				t.Fatalf("seed %d: an age of %d ms was missed by %d ms", seed, age, miss)
			}
		}
	}
}

func TestTimelineNeverReachesBeforeItsFirstMark(t *testing.T) {
	line := timeline{}.with(mark{1000, 1_000_000}).with(mark{2000, 1_000_001})
	if at, within := line.writtenAt(5); within || !at.Equal(time.UnixMilli(1000)) {
		t.Errorf("got %v, %t", at, within)
	}
	if cut := line.with(mark{3000, 7}); len(cut) != 1 {
		t.Errorf("a log that was cut back kept its past: %v", cut)
	}
}
