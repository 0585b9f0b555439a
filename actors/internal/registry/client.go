// Package registry is a client of Confluent's Schema Registry.
//
// Its errors are those of package upstream, and have a kind: NotFound, Invalid, Conflict for an
// incompatible schema, and Unavailable when the registry is down, fails or refuses Loupe's login.
package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"golang.org/x/sync/errgroup"

	"loupe/actors/internal/upstream"
	"loupe/actors/message"
)

const mostCalls = 8 // at once, for one question

// ErrNone is what a nil [Client] answers.
var ErrNone = message.Invalid.Errorf("no schema registry is configured (--schema-registry)")

// ErrNoRoute matches a 404 that is not about a schema: the address is wrong, a proxy has lost the
// registry, or the registry lacks the call.
var ErrNoRoute = message.Unavailable.Errorf("HTTP 404 without a registry's error code")

// Client is safe for concurrent use. A nil Client means that no registry is configured.
type Client struct{ hosts *upstream.Client }

// New returns nil if settings has no URLs. It does not connect.
func New(settings message.RegistrySettings) (*Client, error) {
	if len(settings.URLs) == 0 {
		return nil, nil
	}
	hosts, err := upstream.New("the schema registry", settings)
	if err != nil {
		return nil, err
	}
	return &Client{hosts}, nil
}

// Read makes a call that is safe to repeat.
func (c *Client) Read(ctx context.Context, request upstream.Request) (message.Reply, error) {
	if c == nil {
		return message.Reply{}, ErrNone
	}
	return routed(c.hosts.Read(ctx, request))
}

func (c *Client) write(ctx context.Context, request upstream.Request) (message.Reply, error) {
	if c == nil {
		return message.Reply{}, ErrNone
	}
	return routed(c.hosts.Write(ctx, request))
}

// routed keeps a 404 that says nothing of a schema from being blamed on a record.
func routed(reply message.Reply, err error) (message.Reply, error) {
	if failure, ok := errors.AsType[*upstream.Failure](err); ok && failure.Status == http.StatusNotFound {
		err = noRoute{err}
	} else if rejection, ok := errors.AsType[*message.Rejection](err); ok && rejection.Code == http.StatusNotFound {
		err = noRoute{fmt.Errorf("no usable answer from the schema registry: %w", ErrNoRoute)}
	}
	return reply, err
}

type noRoute struct{ error }

func (noRoute) Unwrap() []error { return []error{ErrNoRoute, message.ErrUpstreamDown} }
func (noRoute) Refused() bool   { return true }

// ask reads a T, and names the action in an error.
func ask[T any](ctx context.Context, c *Client, action string, request upstream.Request) (T, error) {
	answer, err := upstream.Decode[T](c.Read(ctx, request))
	if err == nil {
		return answer, nil
	} else if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return answer, fmt.Errorf("%s: %w", action, err)
}

func at(query url.Values, path ...string) upstream.Request {
	return upstream.Request{Path: path, Query: query}
}

// flag is a query that turns an option on, or else is empty.
func flag(name string, on bool) url.Values {
	if on {
		return url.Values{name: {"true"}}
	}
	return nil
}

// Each asks about several things, a few at a time. It leaves out those that have gone meanwhile.
func Each[Key, T any](ctx context.Context, keys []Key, get func(context.Context, Key) (T, error)) ([]T, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(mostCalls)
	answers := make([]*T, len(keys))
	for i, key := range keys {
		group.Go(func() error {
			answer, err := get(ctx, key)
			if err == nil {
				answers[i] = &answer
			} else if !errors.Is(err, message.NotFound) {
				return err
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var found []T
	for _, answer := range answers {
		if answer != nil {
			found = append(found, *answer)
		}
	}
	return found, nil
}
