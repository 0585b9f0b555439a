// Package registry is a client of Confluent's Schema Registry.
//
// Its errors have a kind: NotFound, Invalid, Conflict for an incompatible schema, and Unavailable
// when the registry is down, fails or refuses Loupe's login.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"loupe/actors/message"
)

const (
	defaultTimeout = 10 * time.Second
	maxResponse    = 16 << 20
	maxReason      = 2000 // characters of the registry's own explanation
)

// ErrNone is what a nil [Client] answers.
var ErrNone = message.Invalid.Errorf("no schema registry is configured (--schema-registry)")

// ErrNoRoute matches a 404 that is not about a schema: the address is wrong, a proxy has lost the
// registry, or the registry lacks the call.
var ErrNoRoute = message.Unavailable.Errorf("HTTP 404 without a registry's error code")

// Client is safe for concurrent use. A nil Client means that no registry is configured.
type Client struct {
	nodes     []node
	preferred atomic.Int64 // the node that answered last
}

// node has a client of its own, because sr moves on to the next URL only if it cannot connect.
type node struct {
	host string
	api  *sr.Client
}

// New returns nil if settings has no URLs. It does not connect.
func New(settings message.RegistrySettings) (*Client, error) {
	if len(settings.URLs) == 0 {
		return nil, nil
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = settings.TLS.Clone()
	web := &http.Client{Transport: bounded{transport}, Timeout: cmp.Or(settings.Timeout, defaultTimeout)}
	c := &Client{}
	for i, address := range settings.URLs {
		if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
			address = "http://" + address
		}
		u, err := url.Parse(address)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			// The address is not quoted, because it may hold a password.
			return nil, message.Invalid.Errorf("schema registry address %d is not an http or https URL", i+1)
		}
		user, password := settings.Username, string(settings.Password)
		if user == "" {
			user = u.User.Username()
			password, _ = u.User.Password()
		}
		u.User = nil
		options := []sr.ClientOpt{sr.URLs(u.String()), sr.HTTPClient(web), sr.UserAgent("loupe")}
		if user != "" {
			options = append(options, sr.BasicAuth(user, password))
		}
		api, err := sr.NewClient(options...)
		if err != nil {
			return nil, message.Invalid.Errorf("schema registry %s: %w", u.Host, err)
		}
		c.nodes = append(c.nodes, node{host: u.Host, api: api})
	}
	return c, nil
}

// ask tries each node until one answers. Every call that it carries is safe to repeat.
func ask[T any](ctx context.Context, c *Client, action string, call func(*sr.Client) (T, error)) (answer T, err error) {
	if c == nil {
		return answer, ErrNone
	}
	first := int(c.preferred.Load())
	for i := range c.nodes {
		at := (first + i) % len(c.nodes)
		if answer, err = call(c.nodes[at].api); err != nil {
			if ctx.Err() != nil {
				return answer, fmt.Errorf("%s: %w", action, context.Cause(ctx))
			}
			err = fmt.Errorf("%s: %w", action, c.nodes[at].classify(err))
		}
		if !errors.Is(err, message.Unavailable) {
			c.preferred.Store(int64(at))
			break
		}
	}
	return answer, err
}

func (n node) classify(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return message.Unavailable.Errorf("the schema registry at %s sent more than %d MiB", n.host, maxResponse>>20)
	}
	refusal, answered := errors.AsType[*sr.ResponseError](err)
	if !answered {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err
		}
		return message.Unavailable.Errorf("no usable answer from the schema registry at %s: %w", n.host, err)
	}
	// Only the registry's own message is passed on: a proxy's page may echo the request.
	reason := fmt.Sprintf("%.*s", maxReason, cmp.Or(refusal.Message, http.StatusText(refusal.StatusCode)))
	// A refusal without an error code says nothing of the schema, and must not be blamed on a record.
	switch status, own := refusal.StatusCode, refusal.ErrorCode != 0; {
	case status == http.StatusNotFound && (!own || refusal.ErrorCode == status):
		return message.Unavailable.Errorf("no usable answer from the schema registry at %s: %w", n.host, ErrNoRoute)
	case status == http.StatusNotFound:
		return message.NotFound.Errorf("%s", reason)
	case own && status == http.StatusConflict:
		return message.Conflict.Errorf("%s", reason)
	case own && (status == http.StatusBadRequest || status == http.StatusUnprocessableEntity), status == http.StatusRequestEntityTooLarge:
		return message.Invalid.Errorf("%s", reason)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return message.Unavailable.Errorf("the schema registry at %s refused Loupe's login (HTTP %d)", n.host, refusal.StatusCode)
	}
	return message.Unavailable.Errorf("the schema registry at %s answered HTTP %d: %s", n.host, refusal.StatusCode, reason)
}

// bounded fails a response that is too long to hold.
type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponse)
	}
	return response, err
}
