package http

import (
	"context"
	"net/url"
	"sync/atomic"

	"github.com/r3labs/sse/v2"
)

// publisher returns once the events are sent, so nothing piles up behind a slow subscriber.
type publisher func(...*sse.Event)

// serveSSE gives a connection a server and a stream of its own, because in a shared stream
// one stalled subscriber freezes all the others.
func serveSSE(c *call, w *streamWriter, pump func(context.Context, publisher) error) error {
	const name = "feed"
	pumped, unsubscribed := make(chan error, 1), make(chan struct{})
	batches := &batchWriter{streamWriter: w, sent: make(chan struct{}, 1)}
	batches.unsent.Store(1) // the headers
	server := sse.New()
	server.AutoReplay, server.BufferSize = false, 8 // replay would keep every event and replace our ids
	server.OnUnsubscribe = func(string, *sse.Subscriber) { close(unsubscribed) }
	publish := func(events ...*sse.Event) {
		if len(events) == 0 {
			return
		}
		batches.unsent.Store(int64(len(events)))
		for _, e := range events {
			server.Publish(name, e)
		}
		<-batches.sent
	}
	server.OnSubscribe = func(string, *sse.Subscriber) {
		defer server.Publish(name, &sse.Event{}) // an empty event ends the response, after all before it
		<-batches.sent
		pumped <- surviving(func() error { return pump(w.ctx, publish) })
	}
	server.CreateStream(name)
	defer server.Close()

	// The library unsubscribes when the request ends. That must wait until the pump has stopped.
	subscription, unsubscribe := context.WithCancel(context.WithoutCancel(w.ctx))
	request := c.Request().Clone(subscription)
	request.URL = &url.URL{RawQuery: "stream=" + name}
	request.Header.Del("Last-Event-ID")
	server.ServeHTTP(batches, request)
	unsubscribe()
	<-unsubscribed // closing the server any sooner leaks a goroutine
	return <-pumped
}

// batchWriter heeds only the last of a batch's flushes, of which the library makes one for each
// event. A server that falls behind then makes fewer system calls, and catches up.
type batchWriter struct {
	*streamWriter
	unsent atomic.Int64
	sent   chan struct{}
}

func (w *batchWriter) Flush() {
	if w.unsent.Add(-1) == 0 {
		w.streamWriter.Flush()
		w.sent <- struct{}{}
	}
}
