package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"sync/atomic"

	"loupe/journal/state"
)

// Export is a file of events, one to a line. It has no index, so each question reads it anew.
type Export struct {
	path    string
	drained *atomic.Bool // nil unless it is a pipe
}

var errDrained = errors.New("it is a pipe, and this needs to read it again; save it as a file")

// OpenExport reads nothing yet.
func OpenExport(path string) (Export, error) {
	info, err := os.Stat(path)
	if err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		return Export{path, new(atomic.Bool)}, nil
	}
	return Export{path: path}, err
}

// Close does nothing, since each question opens the file.
func (Export) Close() error { return nil }

// Lines is ScanLines of the file. An empty one is an error: it is what a failed command leaves.
func (x Export) Lines(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		if x.drained != nil && x.drained.Swap(true) {
			yield(nil, fmt.Errorf("read %s: %w", x.path, errDrained))
			return
		}
		file, err := os.Open(x.path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer func() { _ = file.Close() }()
		failure := errEmpty
		for line, err := range ScanLines(ctx, file) {
			if failure = err; err == nil && !yield(line, nil) {
				return
			}
		}
		if failure != nil {
			yield(nil, fmt.Errorf("read %s: %w", x.path, failure))
		}
	}
}

// Read yields the events that match, oldest first.
func (x Export) Read(ctx context.Context, q Query) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		var last uint64
		for line, err := range x.Lines(ctx) {
			entry := Entry{Bytes: bytes.Clone(line)}
			if err == nil && (json.Unmarshal(entry.Bytes, &entry.Event) != nil || entry.Seq == 0) {
				err = fmt.Errorf("read %s: %w: the line after event %d is not an event", x.path, ErrDamaged, last)
			}
			if last = entry.Seq; err != nil {
				yield(Entry{}, err)
				return
			} else if !q.To.IsZero() && entry.Time.After(q.To) || entry.Seq > q.After && q.matches(entry.Event) && !yield(entry, nil) {
				return
			}
		}
	}
}

// At returns the last event at or before a point. It checks the chain up to the event after, since
// the one asked for may be among those that a filter left out.
func (x Export) At(ctx context.Context, p Point) (at Entry, _ error) {
	last := link{hash: genesis}
	for entry, err := range x.Read(ctx, Query{}) {
		if err != nil {
			return Entry{}, err
		} else if err := last.check(entry); err != nil {
			return Entry{}, fmt.Errorf("read %s: %w; or the export is filtered, and only a whole one can be replayed", x.path, err)
		} else if entry.Seq == p.Seq {
			return entry, nil
		} else if beyond := p.Seq != 0 && entry.Seq > p.Seq || !p.Last.IsZero() && entry.Time.After(p.Last); beyond && at.Seq == 0 {
			return at, p.before(entry)
		} else if beyond {
			return at, nil
		}
		at, last = entry, entry.link()
	}
	if at.Seq == 0 {
		return at, p.before(at)
	} else if p.Seq > at.Seq {
		return Entry{}, p.past(at.Seq)
	}
	return at, nil
}

// StateAt checks the chain as it replays, so a filtered export gives an error and not a wrong state.
func (x Export) StateAt(seq uint64) (*state.State, error) {
	r := newReplay()
	return r.state, r.fold(x.Read(context.Background(), Query{}), seq)
}
