// Package upstream is an HTTP client for a JSON service that has several hosts.
//
// An answer outside 2xx is an error: a *message.Rejection if the service itself gave it, and
// otherwise a *Failure. Both are a kafka.Refusal, which says whether a write was surely not made.
package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"loupe/actors/message"
)

const defaultTimeout = 10 * time.Second

// Client is safe for concurrent use.
type Client struct {
	hosts     []host
	preferred atomic.Int64 // the host to try first
	timeout   time.Duration
	// Each write gets a new connection. On a used one net/http may send a request again, and a
	// host that has died would leave the write in doubt instead of refusing the connection.
	reads, writes Transport
}

type host struct {
	name        string // for errors: the service and the address
	base        string
	credentials func() message.Credentials
}

// New does not connect. The service's name begins a phrase, as in "the schema registry".
func New(service string, settings message.RegistrySettings) (*Client, error) {
	if len(settings.URLs) == 0 {
		return nil, message.Invalid.Errorf("%s has no address", service)
	}
	c := &Client{
		timeout: cmp.Or(settings.Timeout, defaultTimeout),
		reads:   NewTransport(settings.Renewal, settings.Credentials(), func(t *http.Transport) { t.MaxIdleConnsPerHost = 16 }),
		writes:  NewTransport(settings.Renewal, settings.Credentials(), func(t *http.Transport) { t.DisableKeepAlives = true }),
	}
	for i, address := range settings.URLs {
		if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
			address = "http://" + address
		}
		u, err := url.Parse(address)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			// The address is not quoted, because it may hold a password.
			return nil, message.Invalid.Errorf("address %d of %s is not an http or https URL", i+1, service)
		}
		h := host{
			name: service + " at " + u.Host, base: u.Scheme + "://" + u.Host + strings.TrimRight(u.EscapedPath(), "/"),
		}
		h.credentials = func() message.Credentials {
			if latest := settings.Renewal.Or(settings.Credentials()); latest.Username != "" {
				return latest
			}
			password, _ := u.User.Password()
			return message.Credentials{Username: u.User.Username(), Password: message.Secret(password)}
		}
		c.hosts = append(c.hosts, h)
	}
	return c, nil
}

// Close drops the idle connections.
func (c *Client) Close() { c.reads.CloseIdleConnections() }

// Read makes a call that is safe to repeat, whatever its method. It tries each host until one
// answers.
func (c *Client) Read(ctx context.Context, request Request) (message.Reply, error) {
	return c.try(ctx, c.reads, request, func(error) bool { return true })
}

// Write sends a change at most once. It moves on to another host only if it could not connect.
func (c *Client) Write(ctx context.Context, request Request) (message.Reply, error) {
	return c.try(ctx, c.writes, request, func(err error) bool {
		failure, ok := errors.AsType[*Failure](err)
		return ok && !failure.connected
	})
}

// Decode turns the result of Read or Write into a T.
func Decode[T any](reply message.Reply, err error) (T, error) {
	var value T
	if err == nil && json.Unmarshal(reply.Body, &value) != nil {
		err = &Failure{Status: reply.Status, connected: true, reason: "the upstream service's answer is not of the shape that its API describes"}
	}
	return value, err
}

func (c *Client) try(ctx context.Context, transport Transport, request Request, mayRepeat func(error) bool) (reply message.Reply, err error) {
	target, err := request.target()
	if err != nil {
		return reply, err
	}
	first, earlier := int(c.preferred.Load()), ""
	var own error // the service's own error says more than another host's silence
	for i := range c.hosts {
		at := (first + i) % len(c.hosts)
		reply, err = c.send(ctx, transport, c.hosts[at], target, request)
		if !errors.Is(err, message.Unavailable) {
			c.preferred.Store(int64(at))
			return reply, err
		}
		if _, rejected := errors.AsType[*message.Rejection](err); rejected {
			own = err
		}
		err = fmt.Errorf("%s%w", earlier, err)
		if ctx.Err() != nil {
			break
		}
		c.preferred.CompareAndSwap(int64(at), int64((at+1)%len(c.hosts)))
		if !mayRepeat(err) {
			break
		}
		earlier = err.Error() + "; "
	}
	return reply, cmp.Or(own, err)
}
