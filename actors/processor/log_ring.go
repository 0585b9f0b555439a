package processor

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"loupe/actors/message"
)

const keptLines = 200

// logRing keeps the newest lines of a processor's runners.
type logRing struct {
	mu    sync.Mutex
	lines []message.ProcessorLogLine
}

func (r *logRing) add(line message.ProcessorLogLine) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = append(r.lines[max(0, len(r.lines)+1-keptLines):], line)
}

func (r *logRing) all() []message.ProcessorLogLine {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.lines)
}

func (r *logRing) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = nil
}

func (r *logRing) handler(runner string) slog.Handler { return ringHandler{ring: r, runner: runner} }

type ringHandler struct {
	ring          *logRing
	runner, attrs string
}

func (ringHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (h ringHandler) Handle(_ context.Context, record slog.Record) error {
	text := record.Message + h.attrs
	for attr := range record.Attrs {
		text += " " + attr.String()
	}
	h.ring.add(message.ProcessorLogLine{Time: record.Time, Runner: h.runner, Level: record.Level.String(), Text: cut(text)})
	return nil
}

func (h ringHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, attr := range attrs {
		h.attrs += " " + attr.String()
	}
	return h
}

func (h ringHandler) WithGroup(string) slog.Handler { return h }
