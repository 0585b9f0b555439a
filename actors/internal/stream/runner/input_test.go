package runner

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestATimestampSurvivesKgosOverflow(t *testing.T) {
	for _, millis := range []int64{-1, 0, 1, 1_700_000_000_123, 253_402_300_799_999, 1_700_000_000_123_456} {
		if got := timestampOf(&kgo.Record{Timestamp: time.Unix(0, millis*1e6)}); got != millis {
			t.Errorf("%d is read as %d", millis, got)
		}
	}
}
