package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "loupe/scenarios/harness"
)

const (
	bigPartitions = 4 // of each topic
	defaultPoll   = 10 * time.Second
	// A minute of sweeps holds one of the slower reads, and one write of samples.
	minuteOfSweeps = 6
	// agedSweeps fill what Loupe remembers of each partition.
	agedSweeps  = 64
	memoryLimit = 300 // MB
)

// watched is a cluster and the Loupe that watches it.
type watched struct {
	*bigCluster
	server      *Server
	admin, team *Client
}

// bySize holds something for a tenth of the big cluster, and for all of it.
type bySize[T any] [2]T

func each[T, U any](both bySize[T], get func(T) U) bySize[U] {
	return bySize[U]{get(both[0]), get(both[1])}
}

// BenchmarkScale watches a big cluster beside one of a tenth of its size. Give it -benchtime 1x.
func BenchmarkScale(b *testing.B) {
	sizes := bySize[int]{*bigTopics / 10, *bigTopics}
	both := each(sizes, func(topics int) *watched {
		c := newBigCluster(b, startBrokers(b), topics, bigPartitions)
		c.join()
		c.move(2)
		return &watched{bigCluster: c}
	})
	columns := []string{"", thousands(sizes[0]) + " topics and groups", thousands(sizes[1]), "Ratio"}
	pages := newTable(b, "A page of 50", columns...)
	sweeps := newTable(b, "Sweeping a big cluster", columns...)
	compare := func(what, format string, figures bySize[float64], limit float64) {
		cells, target, held := compared(what, format, figures), "a ratio of 10 at most", figures[1] <= 10*figures[0]
		if limit > 0 {
			target, held = fmt.Sprintf("under "+format+", and %s", limit, target), held && figures[1] < limit
		}
		sweeps.target(target, held, cells...)
	}

	peaks := each(both, func(w *watched) func() float64 { return w.serve(b.TempDir(), defaultPoll) })
	both[1].awaitSweep(time.Now()) // the first also journals all that it finds
	<-time.After(defaultPoll / 2)  // so that no sweep lies across the edge of a measured minute
	cpuLimit := float64(defaultPoll.Milliseconds()) / 10
	compare("CPU for a sweep, idle", "%.0f ms", cpuPerSweep(b, both, func(*watched) {}), cpuLimit)
	compare("CPU for a sweep, every group moving", "%.0f ms", cpuPerSweep(b, both, func(w *watched) { w.move(2) }), cpuLimit)
	comparePages(pages, both)
	compareFirstPages(pages, both)
	compare("Memory", "%.0f MB", each(peaks, func(peak func() float64) float64 { return peak() }), memoryLimit)

	peaks = each(both, func(w *watched) func() float64 {
		w.server.Terminate()
		leaveAnHourToClose(b, w.server, len(w.members))
		return w.serve(w.server.Dir, time.Second)
	})
	compare("Time to read the cluster", "%.0f ms", age(both), 0)
	compare(fmt.Sprint("Memory after a restart, ", agedSweeps, " sweeps and scrapes"), "%.0f MB", each(peaks, func(peak func() float64) float64 { return peak() }), memoryLimit)
}

func compared(what, format string, figures bySize[float64]) []string {
	return []string{what, fmt.Sprintf(format, figures[0]), fmt.Sprintf(format, figures[1]), fmt.Sprintf("%.1f", figures[1]/figures[0])}
}

func (w *watched) serve(dir string, poll time.Duration) (peakMemory func() float64) {
	Check(w.b, os.WriteFile(filepath.Join(dir, "loupe.yaml"), fmt.Appendf(nil, "pollInterval: %v\nbrokers: %s", poll, w.address), 0o600))
	process := Run(w.b, dir, []string{"LOUPE_ADMIN_PASSWORD=" + Password}, "serve", "--listen", "127.0.0.1:0")
	peakMemory = watchMemory(w.b, process.PID()) // from before the first sweep
	w.server = Ready(process)
	w.admin = w.server.Admin()
	return peakMemory
}

// awaitSweep returns when a sweep that read the ends after since is over.
func (w *watched) awaitSweep(since time.Time) {
	Eventually(w.b, "a sweep", func() bool { return w.admin.Get("/api/v1/cluster").Value("observedAt").Int() > since.UnixMilli() })
}

// cpuPerSweep gives the milliseconds that the whole process uses in a poll interval.
func cpuPerSweep(b *testing.B, both bySize[*watched], meanwhile func(*watched)) bySize[float64] {
	used := func() bySize[float64] {
		return each(both, func(w *watched) float64 { return cpuSeconds(b, w.server.PID()) })
	}
	swept := each(both, func(w *watched) float64 { return w.gauge("loupe_sweeps_total") })
	before, ticks := used(), time.Tick(defaultPoll)
	for range minuteOfSweeps {
		for _, w := range both {
			meanwhile(w)
		}
		<-ticks
	}
	after := used()
	for i, w := range both {
		if sweeps := w.gauge("loupe_sweeps_total") - swept[i]; sweeps < minuteOfSweeps {
			b.Errorf("only %v sweeps were made in a minute", sweeps)
		}
		after[i] = 1000 * (after[i] - before[i]) / minuteOfSweeps
	}
	return after
}

// gauge scrapes the metrics, whole, for one figure.
func (w *watched) gauge(name string) float64 {
	_, rest, _ := strings.Cut(w.admin.Get("/metrics").Expect(200).Body, "\n"+name+`{environment="default"} `)
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	Check(w.b, err)
	return value
}

// age moves everything while sweeps go by, and gives the median milliseconds that one took.
func age(both bySize[*watched]) bySize[float64] {
	var took bySize[[]float64]
	for both[1].gauge("loupe_sweeps_total") < agedSweeps {
		for _, w := range both {
			w.move(2)
		}
		moved := time.Now()
		for i, w := range both {
			w.awaitSweep(moved)
			took[i] = append(took[i], 1000*w.gauge("loupe_sweep_duration_seconds"))
		}
	}
	for _, w := range both {
		lagging := w.admin.Get("/api/consumers").Value(`#(minLag>0)#|#(stale==false)#|#(consumersCount==1)#|#`)
		Equal(w.b, "the groups with a member and a fresh lag", int(lagging.Int()), len(w.members))
		Equal(w.b, "the topics with their configs", int(w.admin.Get("/api/v1/kafka/topics").Value(`#(configs==1)#|#`).Int()), len(w.members))
	}
	return each(took, middleOf)
}

func middleOf(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
