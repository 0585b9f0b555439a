package http

import (
	"context"
	"net/url"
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

func (f *feed) pump(ctx context.Context, publish func(*sse.Event)) error {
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
			for _, entry := range entries {
				f.lastID = entry.Seq
				publish(&sse.Event{ID: f.id(), Data: entry.Bytes})
			}
		case <-swept:
			if err := f.publishSamples(publish); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *feed) id() []byte { return strconv.AppendUint(nil, f.lastID, 10) }

func (f *feed) publishSamples(publish func(*sse.Event)) error {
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

// serveSSE gives a connection a server and a stream of its own, because in a shared stream
// one stalled subscriber freezes all the others.
func serveSSE(c *call, w *streamWriter, pump func(context.Context, func(*sse.Event)) error) error {
	const name = "feed"
	pumped, unsubscribed := make(chan error, 1), make(chan struct{})
	server := sse.New()
	server.AutoReplay, server.BufferSize = false, 8 // replay would keep every event and replace our ids
	server.OnUnsubscribe = func(string, *sse.Subscriber) { close(unsubscribed) }
	server.OnSubscribe = func(string, *sse.Subscriber) {
		defer server.Publish(name, &sse.Event{}) // an empty event ends the response, after all before it
		pumped <- surviving(func() error { return pump(w.ctx, func(e *sse.Event) { server.Publish(name, e) }) })
	}
	server.CreateStream(name)
	defer server.Close()

	// The library unsubscribes when the request ends. That must wait until the pump has stopped.
	subscription, unsubscribe := context.WithCancel(context.WithoutCancel(w.ctx))
	request := c.Request().Clone(subscription)
	request.URL = &url.URL{RawQuery: "stream=" + name}
	request.Header.Del("Last-Event-ID")
	server.ServeHTTP(w, request)
	unsubscribe()
	<-unsubscribed // closing the server any sooner leaks a goroutine
	return <-pumped
}
