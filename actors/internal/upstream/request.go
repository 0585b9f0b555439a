package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"loupe/actors/message"
)

const maxResponse = 16 << 20

// Request is one call.
type Request struct {
	Method string   // empty for GET
	Path   []string // a segment each, not escaped
	Query  url.Values
	Body   []byte // JSON, or nil
}

// target is the escaped path and query.
func (r Request) target() (string, error) {
	var target strings.Builder
	for _, segment := range r.Path {
		// Escaping cannot save these: servers and proxies may take %2E for a dot.
		if segment == "" || segment == "." || segment == ".." {
			return "", &message.Rejection{Kind: message.Invalid, Reason: fmt.Sprintf("%q cannot be a name, because a URL cannot hold it", segment)}
		}
		target.WriteString("/" + url.PathEscape(segment))
	}
	if len(r.Query) > 0 {
		target.WriteString("?" + r.Query.Encode())
	}
	return target.String(), nil
}

// send makes one call to one host.
func (c *Client) send(caller context.Context, transport Transport, h host, target string, r Request) (message.Reply, error) {
	ctx, cancel := context.WithTimeout(caller, c.timeout)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	reply, err := h.exchange(ctx, transport, target, r)
	if err == nil {
		return h.judge(reply)
	}
	failure := &Failure{connected: connected.Load(), reason: fmt.Sprintf("no usable answer from %s: %v", h.name, err)}
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		failure.reason = fmt.Sprintf("%s sent more than %d MiB", h.name, maxResponse>>20)
	} else if ctx.Err() != nil {
		failure.slow, failure.cause, failure.reason = true, context.Cause(caller), h.name+" did not answer in time"
	}
	return message.Reply{}, failure
}

func (h host) exchange(ctx context.Context, transport Transport, target string, r Request) (message.Reply, error) {
	request, err := http.NewRequestWithContext(ctx, cmp.Or(r.Method, http.MethodGet), h.base+target, bytes.NewReader(r.Body))
	if err != nil {
		return message.Reply{}, err
	}
	request.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}, "User-Agent": {"loupe"}}
	if login := h.credentials(); login.Username != "" {
		request.SetBasicAuth(login.Username, string(login.Password))
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return message.Reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponse))
	return message.Reply{Status: response.StatusCode, Body: bytes.TrimSpace(body)}, err
}
