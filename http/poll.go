package http

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
	"loupe/journal/event"
)

const (
	jumpHeader = "Loupe-Jump"
	// deliveryChunk is how much a client must take within limits.feedStall.
	deliveryChunk = 256 << 10
)

// reserveResources keeps the API's own prefixes from passing for a resource.
func (s *Server) reserveResources(r route) {
	if rest, ok := strings.CutPrefix(r.path, "/:resource/"); ok {
		for _, prefix := range []string{"/api/", "/_kafka/", environmentPrefix + "/api/", environmentPrefix + "/_kafka/"} {
			s.echo.RouteNotFound(prefix+rest, echo.NotFoundHandler)
		}
	}
}

type streamPath struct {
	Resource    string `path:"resource"`
	Application string `path:"senderAppId"`
	Object      string `path:"topic"`
}

func (p streamPath) stream() message.Stream {
	return message.Stream{Resource: p.Resource, Object: p.Object, Application: p.Application}
}

type pollRequest struct {
	streamPath
	From   startingPoint `query:"from"`
	Commit *bool         `query:"commit"`
	Keys   bool          `query:"keys"`
}

// strict, because a misspelt commit=false would move the offsets.
func (pollRequest) strict() {}

type startingPoint string

const earliest, latest startingPoint = "earliest", "latest"

func (p *startingPoint) UnmarshalText(data []byte) error {
	if *p = startingPoint(strings.ToLower(strings.TrimSpace(string(data)))); *p != earliest && *p != latest {
		return errors.New("must be earliest or latest")
	}
	return nil
}

func poll(_ *call, in pollRequest) (delivery, error) {
	return delivery{object: in.Object, question: func(response context.Context) message.Question[message.Delivery] {
		return &message.Poll{
			Stream: in.stream(), Handover: message.Handover{Keys: in.Keys, Response: response},
			Earliest: in.From == earliest, Commit: in.Commit == nil || *in.Commit,
		}
	}}, nil
}

type readStreamRequest struct {
	streamPath
	Partition int64 `path:"partition"`
	Offset    int64 `path:"offset"`
	Keys      bool  `query:"keys"`
}

func readStream(_ *call, in readStreamRequest) (delivery, error) {
	return delivery{object: in.Object, question: func(response context.Context) message.Question[message.Delivery] {
		return &message.ReadStream{Stream: in.stream(), Handover: message.Handover{Keys: in.Keys, Response: response}, Partition: in.Partition, Offset: in.Offset}
	}}, nil
}

// delivery asks for records, sends them, and tells the cursor whether they left.
type delivery struct {
	object   string
	question func(response context.Context) message.Question[message.Delivery]
}

func (delivery) contentType() string    { return echo.MIMEApplicationJSON }
func (delivery) shapes() []reflect.Type { return []reflect.Type{reflect.TypeFor[[]streamEvent]()} }

func (d delivery) respond(c *call) error {
	response, end := context.WithCancelCause(context.Background())
	defer end(nil)
	delivered, err := ask(c, d.question(response))
	if err != nil {
		return err
	}
	body, err := event.Marshal(mapped(delivered.Records, func(r message.DeliveredRecord) streamEvent {
		return newStreamEvent(d.object, delivered.Topic, r)
	}))
	if err != nil {
		return err
	}
	return stream(func(w *streamWriter) error {
		w.Header().Set(echo.HeaderContentType, d.contentType())
		// Only before writing does a closed connection mean that the client has missed anything.
		if cause := context.Cause(w.ctx); cause != nil {
			return cause
		}
		w.Header().Set(echo.HeaderContentLength, strconv.Itoa(len(body))) // so that the flush completes the response
		for _, jump := range delivered.Jumps {
			w.Header().Add(jumpHeader, jump)
		}
		for chunk := range slices.Chunk(body, deliveryChunk) {
			_, _ = w.Write(chunk) // w keeps the failure
		}
		if w.Flush(); w.failure == nil {
			end(message.Written)
		}
		end(nil)
		<-delivered.Settled // so that a shutdown waits for the commit
		return nil
	}).respond(c)
}

func getStreamStats(c *call, in streamPath) (streamStats, error) {
	measure, err := ask(c, &message.MeasureStream{Stream: in.stream()})
	return newStreamStats(in.Object, measure), err
}

func getStreamLag(c *call, in streamPath) (streamLag, error) {
	measure, err := ask(c, &message.MeasureStream{Stream: in.stream(), Lag: true})
	return newStreamLag(in.Object, measure), err
}

type commitRequest struct {
	streamPath
	Body commitBody
}

func commitStream(c *call, in commitRequest) ([]committed, error) {
	processed, err := in.Body.places()
	if err != nil {
		return nil, err
	}
	next, err := ask(c, &message.CommitStream{Stream: in.stream(), Processed: processed})
	return mapped(next, func(p message.Place) committed {
		return committed{Topic: p.Topic, Partition: p.Partition, CurrentOffset: p.Offset}
	}), err
}
