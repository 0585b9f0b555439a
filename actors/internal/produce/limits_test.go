package produce

import (
	"testing"
	"time"

	"loupe/actors/internal/serde/value"
)

func TestAStepOfTheClockRefusesNoGoodTimestamp(t *testing.T) {
	defer func(usual int64) { startMillis = usual }(startMillis)
	for _, step := range []time.Duration{-5 * time.Hour, 5 * time.Hour} {
		startMillis = started.Add(-step).UnixMilli()
		target := Target{limits: limitsOf(map[string]string{afterSetting: "3600000", beforeSetting: "3600000"}, 0)}
		for fromKafka, good := range map[time.Duration]bool{0: true, -7 * time.Hour: false, 7 * time.Hour: false} {
			if _, err := target.timestamp(value.Int(time.Now().Add(fromKafka - step).UnixMilli())); (err == nil) != good {
				t.Errorf("after a step of %v, a timestamp %v from Kafka's clock gives %v", step, fromKafka, err)
			}
		}
	}
}
