package bench

import (
	"testing"
	"time"

	. "loupe/scenarios/harness"
)

// BenchmarkListWithFormats lists topics while their formats are being detected, and afterwards.
func BenchmarkListWithFormats(b *testing.B) {
	const topics, list = 5000, "/api/v1/kafka/topics"
	admin := Serve(b, "brokers: "+populate(b, topics, 0).ListenAddrs()[0]).Admin()
	began := time.Now()
	admin.Get(list).Expect(200)
	first := time.Since(began)
	detected := func() int64 { return admin.Get(list).Value(`#(valueType=="STRING")#|#`).Int() }
	for ticks := time.Tick(time.Second); detected() < topics; <-ticks {
		if time.Since(began) > 5*time.Minute {
			b.Fatalf("only %d topics were detected", detected())
		}
	}
	all := time.Since(began)
	for b.Loop() {
		admin.Get(list).Expect(200)
	}
	b.ReportMetric(float64(first.Milliseconds()), "ms-first-list")
	b.ReportMetric(all.Seconds(), "s-until-all-detected")
}
