//go:build real

package bench

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	. "loupe/scenarios/harness"
	"loupe/scenarios/stack"
)

// lags has a lag for each "group topic partition".
type lags map[string]string

// BenchmarkFreshLag has Loupe and Kafka's own tool find the lags after every commit has moved.
// Give it -benchtime 1x.
func BenchmarkFreshLag(b *testing.B) {
	const groups, partitions, rounds, poll = 300, 10, 5, time.Second
	kafka := startKafka(b, stack.StartKafka)
	w := &watched{bigCluster: newBigCluster(b, kafka.Brokers(stack.Plaintext)[0], groups, partitions)}
	w.move(20)
	w.serve(b.TempDir(), poll)
	var tool, loupe []float64
	for range rounds {
		// A stopped Loupe can learn nothing ahead of the clock, and its next sweep is overdue when it resumes.
		w.admin.AwaitSweeps(1) // whole ones, so that it is not stopped in the middle of one
		Check(b, syscall.Kill(w.server.PID(), syscall.SIGSTOP))
		overdue := time.After(poll)
		w.move(20)

		began := time.Now()
		printed, err := kafka.Run(b.Context(), stack.ConsumerGroups, "--describe", "--all-groups", "--timeout", "60000")
		tool = append(tool, time.Since(began).Seconds()*1000)
		Check(b, err)
		want := lagsIn(printed, `(?m)^(?<group>\S+) +(?<topic>\S+) +(?<partition>\d+) +\d+ +\d+ +(?<lag>\d+) `)
		if len(want) != groups*partitions {
			b.Fatalf("the tool gave %d lags: %.1000s", len(want), printed)
		}

		<-overdue
		loupe = append(loupe, w.resumeUntil(want).Seconds()*1000)
	}
	share := middleOf(tool) / middleOf(loupe)
	t := newTable(b, fmt.Sprintf("Fresh lag for %d groups on %s partitions", groups, thousands(groups*partitions)), "", "Time", "Times as fast")
	t.row("`kafka-consumer-groups --describe --all-groups`", thousands(int(middleOf(tool)))+" ms")
	t.target("20 at least", share >= 20, "A sweep, and then `/metrics`", thousands(int(middleOf(loupe)))+" ms", fmt.Sprintf("%.0f", share))
}

// resumeUntil gives the time from waking Loupe to the end of the first answer that has all those lags.
func (w *watched) resumeUntil(want lags) time.Duration {
	began := time.Now()
	Check(w.b, syscall.Kill(w.server.PID(), syscall.SIGCONT))
	BecomesWithin(w.b, time.Minute, 5*time.Millisecond, "a sweep", func() bool { return w.sweptSince(began) }, true)
	for {
		page := w.admin.Get("/metrics").Expect(200).Body
		took := time.Since(began)
		got := lagsIn(page, `(?m)^lenses_partition_consumer_lag\{topic="(?<topic>[^"]+)",partition="(?<partition>\d+)",consumerGroup="(?<group>[^"]+)"\} (?<lag>\d+)$`)
		if maps.Equal(got, want) {
			return took
		} else if took > time.Minute {
			Equal(w.b, "the lags", got, want)
			w.b.FailNow()
		}
	}
}

func lagsIn(text, line string) lags {
	found, pattern := make(lags), regexp.MustCompile(line)
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		part := func(name string) string { return match[pattern.SubexpIndex(name)] }
		found[strings.Join([]string{part("group"), part("topic"), part("partition")}, " ")] = part("lag")
	}
	return found
}

// sweptSince asks the groups, which show a sweep before it is over.
func (w *watched) sweptSince(since time.Time) bool {
	return w.admin.Get("/api/consumers?pageSize=1").Value("values.0.observedAt").Int() > since.UnixMilli()
}
