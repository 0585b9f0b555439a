package http

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/r3labs/sse/v2"

	"loupe/actors/message"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/samples"
)

type eventsRequest struct {
	eventFilter
	Samples bool `query:"samples"`
}

func followEvents(c *call, in eventsRequest) (stream, error) {
	q, err := in.query(c)
	if err != nil {
		return nil, err
	}
	options := c.server.options
	head := options.Journal.Head()
	if last := strings.TrimSpace(c.Request().Header.Get("Last-Event-ID")); last != "" {
		if q.After, err = strconv.ParseUint(last, 10, 63); err != nil {
			return nil, message.Invalid.Errorf("Last-Event-ID is %.80q, and must be the seq of an event", last)
		}
	} else if in.After == nil {
		q.After = head
	}
	if q.After > head {
		return nil, message.Conflict.Errorf("the cursor %d is past the journal's last event, %d; it comes from another journal", q.After, head)
	}
	f := &feed{caller: c.caller(), environment: q.Environment, cursor: options.Journal.Cursor(q), lastID: q.After}
	if in.Samples {
		f.samples = options.Samples.Subscribe()
	}
	return stream(func(w *streamWriter) error { return serveSSE(c, w, f.pump) }).subscribed(c.server), nil
}

// feed is one subscriber's place in the journal and the samples.
type feed struct {
	caller      message.Caller
	environment string
	cursor      *journal.Cursor
	samples     *samples.Subscription // nil unless asked for
	lastID      uint64
}

func (f *feed) pump(ctx context.Context, publish publisher) error {
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()
	for ctx.Err() == nil {
		var swept <-chan struct{}
		if f.samples != nil {
			swept = f.samples.Ready()
		}
		select {
		case <-ctx.Done():
		case <-heartbeat.C:
			publish(&sse.Event{Comment: []byte("heartbeat")})
		case <-f.cursor.Ready():
			entries, err := f.cursor.Next()
			if err != nil {
				return err
			}
			frames := make([]*sse.Event, len(entries))
			for i, entry := range entries {
				f.lastID = entry.Seq
				frames[i] = &sse.Event{ID: f.id(), Data: entry.Bytes}
			}
			publish(frames...)
		case <-swept:
			if err := f.publishSamples(publish); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *feed) id() []byte { return strconv.AppendUint(nil, f.lastID, 10) }

func (f *feed) publishSamples(publish publisher) error {
	for _, update := range f.samples.Next() {
		caller := f.caller.In(update.Environment)
		if f.environment != "" && update.Environment != f.environment || !caller.Can(message.ViewAuditLogs) {
			continue
		}
		frame, send := newSampleFrame(update, caller)
		if !send {
			continue
		}
		data, err := event.Marshal(frame)
		if err != nil {
			return err
		}
		publish(&sse.Event{ID: f.id(), Event: []byte(sampleFrameType), Data: data})
	}
	return nil
}
