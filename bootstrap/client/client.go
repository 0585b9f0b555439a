// Package client calls a running Loupe over HTTP, for the commands that are not the server.
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"loupe/actors/message"
)

const (
	tokenHeader    = "X-Kafka-Lenses-Token"
	loginPatience  = 30 * time.Second
	logoutPatience = 3 * time.Second
	longestReason  = 64 << 10
)

// Options says whom to call, and as whom. Without a token, the client logs in.
type Options struct {
	Host        *url.URL
	Authorities *x509.CertPool // nil for the system's
	Environment string         // empty for the server's first
	Token       message.Secret
	User        string
	Password    message.Secret
}

// Client must be closed.
type Client struct {
	web      *http.Client
	host     string
	prefix   string // of the environment's routes
	token    message.Secret
	loggedIn bool
}

// Open logs in, unless it is given a token.
func Open(ctx context.Context, options Options) (*Client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: options.Authorities}
	// A redirect would take the token or the password to whichever host it names.
	web := &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	c := &Client{web: web, host: options.Host.String(), token: message.Secret(strings.TrimSpace(string(options.Token)))}
	if options.Environment != "" {
		c.prefix = "/api/v1/environments/" + url.PathEscape(options.Environment) + "/proxy"
	}
	if c.token == "" {
		if err := c.login(ctx, options.User, options.Password); err != nil {
			return nil, fmt.Errorf("log in as %q: %w", options.User, err)
		}
	}
	return c, nil
}

func (c *Client) login(ctx context.Context, user string, password message.Secret) error {
	ctx, cancel := context.WithTimeout(ctx, loginPatience)
	defer cancel()
	body, err := c.send(ctx, http.MethodPost, "/api/login", JSON(map[string]string{"user": user, "password": string(password)}))
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	if err := json.NewDecoder(io.LimitReader(body, longestReason)).Decode(&c.token); err != nil || c.token == "" {
		return fmt.Errorf("%s did not answer with a token; is it Loupe?", c.host)
	}
	c.loggedIn = true
	return nil
}

// Close logs out if Open logged in, even if ctx has ended.
func (c *Client) Close(ctx context.Context) error {
	if !c.loggedIn {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoutPatience)
	defer cancel()
	body, err := c.send(ctx, http.MethodGet, "/api/logout", nil)
	if err != nil {
		return fmt.Errorf("log out: %w", err)
	}
	return body.Close()
}

// JSON encodes a request's body.
func JSON[T any](body T) io.Reader {
	encoded, err := json.Marshal(body)
	if err != nil {
		panic(fmt.Sprintf("client: JSON cannot hold a %T: %v", body, err))
	}
	return bytes.NewReader(encoded)
}

// Do calls a route in the client's environment, and returns the answer's body, which must be
// closed. body may be nil. Any status but success is a [Refusal].
func (c *Client) Do(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	return c.send(ctx, method, c.prefix+path, body)
}

// Ask is Do for a route that answers with JSON.
func Ask[T any](ctx context.Context, c *Client, method, path string, body io.Reader) (answer T, err error) {
	stream, err := c.Do(ctx, method, path, body)
	if err != nil {
		return answer, err
	}
	defer func() { _ = stream.Close() }()
	if err := json.NewDecoder(stream).Decode(&answer); err != nil {
		return answer, fmt.Errorf("read the answer to %s %s: %w", method, path, err)
	}
	return answer, nil
}

// Get is Ask for a read.
func Get[T any](ctx context.Context, c *Client, path string) (T, error) {
	return Ask[T](ctx, c, http.MethodGet, path, nil)
}

func (c *Client) send(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	response, err := c.exchange(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

func (c *Client) exchange(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.host+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "loupe")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.token != "" {
		request.Header.Set(tokenHeader, string(c.token))
	}
	response, err := c.web.Do(request)
	if unknown, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return nil, fmt.Errorf("%s is not trusted: %w; give its authority with --ca-file", c.host, unknown)
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("no answer from %s: %w", c.host, failure.Err)
	} else if err != nil {
		return nil, err
	} else if response.StatusCode/100 == 2 {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	var refusal struct{ Message string }
	_ = json.NewDecoder(io.LimitReader(response.Body, longestReason)).Decode(&refusal) // a proxy's page has no reason
	if to := response.Header.Get("Location"); to != "" {
		refusal.Message = c.host + " redirects to " + to
	} else if refusal.Message == "" && response.StatusCode == http.StatusBadRequest && response.TLS == nil {
		refusal.Message = c.host + " answered Bad Request; if it serves HTTPS, start --host with https://"
	}
	return nil, &Refusal{response.StatusCode, cmp.Or(refusal.Message, c.host+" answered "+http.StatusText(response.StatusCode))}
}

// Refusal is an answer whose status is not success.
type Refusal struct {
	Status int
	Reason string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s (HTTP %d)", r.Reason, r.Status) }

// Status returns that of a Refusal, and 0 for any other error.
func Status(err error) int {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Status
	}
	return 0
}
