package bench

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"loupe/journal/samples"
	. "loupe/scenarios/harness"
)

var (
	bigTopics   = flag.Int("topics", 5000, "topics in the big cluster, and as many groups")
	everyMinute = flag.Bool("every-minute", false, "simulate every minute of the samples' retention, and not only those that are kept at its end")
)

const day = 24 * time.Hour

// BenchmarkSamples fills samples.db in simulated time. Give it -benchtime 1x.
func BenchmarkSamples(b *testing.B) {
	const limit = 500e6
	path := filepath.Join(b.TempDir(), "samples.db")
	store, err := samples.Open(path)
	Check(b, err)
	defer func() { Check(b, store.Close()) }()
	traffic := newNoisyTraffic(*bigTopics, time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).Truncate(60*time.Hour)) // where a block of hours starts
	runUntil := func(end, step time.Duration) (size int64) {
		for ; traffic.elapsed < end; traffic.elapsed += step {
			Check(b, store.Record("default", traffic.now(), traffic.readings()))
			if traffic.elapsed%day == 0 { // each write replaces the last, so more take no more room
				Check(b, store.KeepCommits("default", 1, traffic.commits()))
			}
		}
		file, err := os.Stat(path)
		Check(b, err)
		return file.Size()
	}
	// Hours expire 60 at a time, so the file is at its fullest after 32 days and a half.
	if !*everyMinute {
		runUntil(31*day+12*time.Hour, time.Hour)
	}
	full := runUntil(32*day+13*time.Hour, time.Minute)
	for _, kept := range []struct{ span, step time.Duration }{{day, time.Minute}, {30 * day, time.Hour}} {
		points, _, err := store.History("default", traffic.series[0], traffic.now().Add(-kept.span), traffic.now())
		Check(b, err)
		Equal(b, fmt.Sprint("the points of the last ", kept.span), len(points), int(kept.span/kept.step))
	}
	const extra = 5 * day // to the second peak after that
	end := traffic.elapsed + extra
	if !*everyMinute {
		runUntil(end-day-time.Hour, time.Hour)
	}
	later := runUntil(end, time.Minute)

	t := newTable(b, fmt.Sprintf("The samples of %s topics and %[1]s moving groups", thousands(*bigTopics)), "After", "`samples.db`")
	t.target("under 500 MB", full < limit, "32 days", megabytes(float64(full)/1e6))
	t.target("no more", later <= full, fmt.Sprint(32+int(extra/day), " days"), megabytes(float64(later)/1e6))
}

// leaveAnHourToClose gives a stopped server a past, so that its next write of samples is the costly one of each hour.
func leaveAnHourToClose(b *testing.B, server *Server, topics int) {
	const past = 30 * time.Hour
	store, err := samples.Open(filepath.Join(filepath.Dir(server.JournalFile()), "samples.db"))
	Check(b, err)
	traffic := newNoisyTraffic(topics, time.Now().Truncate(time.Hour).Add(-past))
	for step := time.Hour; traffic.elapsed < past; traffic.elapsed += step {
		Check(b, store.Record("default", traffic.now(), traffic.readings()))
		if traffic.elapsed == past-time.Hour {
			step = time.Minute
		}
	}
	Check(b, store.Close())
}

func megabytes(n float64) string { return fmt.Sprintf("%.0f MB", n) }

// noisyTraffic has a rate for each topic and two lags for each group. Each keeps its order of
// magnitude, and is otherwise random in every reading.
type noisyTraffic struct {
	random  *rand.Rand
	series  []samples.Series
	usual   []float64
	start   time.Time
	elapsed time.Duration
}

func newNoisyTraffic(topics int, start time.Time) *noisyTraffic {
	t := &noisyTraffic{random: rand.New(rand.NewPCG(1, 2)), start: start}
	add := func(series samples.Series, least, most float64) {
		t.series, t.usual = append(t.series, series), append(t.usual, least*math.Pow(most/least, t.random.Float64()))
	}
	for n := range topics {
		topic, id := teamTopic(n), fmt.Sprintf("%022x", t.random.Uint64())
		add(samples.Series{Metric: samples.Lag, Topic: topic, TopicID: id, Group: teamGroup(n)}, 100, 100e6)
		add(samples.Series{Metric: samples.LagMillis, Topic: topic, TopicID: id, Group: teamGroup(n)}, 1000, float64(day.Milliseconds()))
		add(samples.Series{Metric: samples.Rate, Topic: topic, TopicID: id}, 1000, 100e6)
	}
	return t
}

func (t *noisyTraffic) now() time.Time { return t.start.Add(t.elapsed) }

func (t *noisyTraffic) readings() samples.Readings {
	readings := make(samples.Readings, len(t.series))
	for i, series := range t.series {
		readings[series] = int64(2 * t.usual[i] * t.random.Float64())
	}
	return readings
}

func (t *noisyTraffic) commits() (groups []samples.GroupCommits) {
	for _, series := range t.series {
		if series.Metric != samples.Lag {
			continue
		}
		group := samples.GroupCommits{Group: series.Group}
		for p := range int32(bigPartitions) {
			group.Commits = append(group.Commits, samples.Commit{Topic: series.Topic, TopicID: series.TopicID, Partition: p, Offset: t.random.Int64N(1e12)})
		}
		groups = append(groups, group)
	}
	return groups
}
