package bootstrap

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"time"

	"loupe/actors"
	"loupe/actors/message"
	api "loupe/http"
)

const keptLines = 1000

// logRing keeps the latest lines of a log.
type logRing struct {
	mu     sync.Mutex // guards the fields below
	lines  []api.LogLine
	oldest int
}

func (r *logRing) add(line api.LogLine) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.lines) < keptLines {
		r.lines = append(r.lines, line)
	} else {
		r.lines[r.oldest], r.oldest = line, (r.oldest+1)%keptLines
	}
}

func (r *logRing) Lines() []api.LogLine {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Concat(r.lines[r.oldest:], r.lines[:r.oldest])
}

// ringHandler writes to a ring that every role may read. An error or a panic can quote anything,
// so it keeps numbers and names and withholds all other values.
type ringHandler struct {
	ring  *logRing
	attrs string
}

// publicKeys are those whose text is a name that a reader of the log can see elsewhere.
var publicKeys = []string{"environment", "cluster", "topic", "group", "actor", "method", "route"}

func (h ringHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

func (h ringHandler) WithGroup(string) slog.Handler { return h }

func (h ringHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, attr := range attrs {
		h.attrs += publicForm(attr)
	}
	return h
}

func (h ringHandler) Handle(_ context.Context, record slog.Record) error {
	text := record.Message + h.attrs
	for attr := range record.Attrs {
		text += publicForm(attr)
	}
	h.ring.add(api.LogLine{Time: record.Time, Level: record.Level, Logger: packageAt(record.PC), Message: text})
	return nil
}

func publicForm(attr slog.Attr) string {
	switch kind := attr.Value.Kind(); {
	case slices.Contains([]slog.Kind{slog.KindInt64, slog.KindUint64, slog.KindFloat64, slog.KindBool, slog.KindDuration}, kind):
		return fmt.Sprintf(" %s=%s", attr.Key, attr.Value)
	case kind == slog.KindString && slices.Contains(publicKeys, attr.Key):
		return fmt.Sprintf(" %s=%.256q", attr.Key, attr.Value.String())
	}
	return fmt.Sprintf(" %s=[withheld]", attr.Key)
}

func packageAt(pc uintptr) string {
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	name, _, _ := strings.Cut(frame.Function, ".") // the module's name has no dot
	return name
}

// measureSweeps logs an environment's latest sweep once per poll interval, until ctx ends.
func measureSweeps(ctx context.Context, log *slog.Logger, system *actors.System, environment message.EnvironmentSettings) {
	var logged int64
	// A long interval must not keep the first sweep out of the log.
	every(ctx, min(environment.PollInterval, 10*time.Second), func() {
		view, err := actors.Ask(ctx, system, environment.Name, message.Server, &message.GetCluster{})
		if err != nil || view.Sweeps == logged { // an actor that cannot answer is in the other log
			return
		}
		logged = view.Sweeps
		log.Info("sweep", "environment", environment.Name, "number", view.Sweeps, "failed", view.Problem != "",
			"took", view.SweepTook.Round(time.Microsecond), "requests", view.SweepRequests, "brokers", len(view.Brokers),
			"unreadPartitions", view.Gaps.Partitions, "unreadGroups", view.Gaps.Groups)
	})
}

// measureProcess logs the server's own size once a minute, until ctx ends.
func (s *server) measureProcess(ctx context.Context, log *slog.Logger, system *actors.System) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	every(ctx, time.Minute, func() {
		metrics.Read(heap)
		log.Info("process", "heapBytes", heap[0].Value.Uint64(), "goroutines", runtime.NumGoroutine(),
			"journalHead", s.journal.Head(), "actorRestarts", system.Restarts())
	})
}

func every(ctx context.Context, interval time.Duration, work func()) {
	for ticks := time.Tick(interval); ; {
		work()
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
