// Package jmx reads brokers' metrics from Jolokia or from the Prometheus JMX exporter. Start with
// [Reader]. What a source does not say is unknown, and never zero.
package jmx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/upstream"
	"loupe/actors/message"
)

const defaultTimeout = 10 * time.Second

// Reader reads a cluster's brokers, and remembers the counts that the next rates need. It makes
// one Read at a time.
type Reader struct {
	settings  message.JMXSettings
	transport upstream.Transport
	past      map[int32]history
}

// NewReader does not connect.
func NewReader(settings message.JMXSettings) *Reader {
	return &Reader{settings: settings, transport: upstream.NewTransport(settings.Renewal, settings.Credentials(), func(*http.Transport) {})}
}

// Close drops the idle connections.
func (r *Reader) Close() { r.transport.CloseIdleConnections() }

// Read asks all the brokers at once. The result has an entry for each.
func (r *Reader) Read(ctx context.Context, brokers []message.Broker) map[int32]message.BrokerMetrics {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.settings.Timeout, defaultTimeout))
	defer cancel()
	samples := kafka.PerBroker(locate(r.settings, brokers), func(id int32, s source) map[int32]sample {
		taken, err := r.sample(ctx, id, s)
		taken.at, taken.source, taken.err = time.Now(), s.name, err
		return map[int32]sample{id: taken}
	})
	metrics, past := make(map[int32]message.BrokerMetrics), make(map[int32]history)
	for id, s := range samples {
		past[id] = r.past[id].with(s)
		metrics[id] = past[id].metrics()
	}
	r.past = past
	return metrics
}

// source is one broker's agent.
type source struct {
	kind    message.JMXKind
	address *url.URL
	name    string // for errors
	err     error  // if set, there is none to ask
}

var kindNames = map[message.JMXKind]string{message.Jolokia: "Jolokia", message.JMXExporter: "the JMX exporter"}

func locate(settings message.JMXSettings, brokers []message.Broker) map[int32]source {
	sources, users := make(map[int32]source), make(map[string]int)
	for _, b := range brokers {
		s := sourceOf(settings.Of(b.ID), b)
		if sources[b.ID] = s; s.err == nil {
			users[s.address.String()]++
		}
	}
	for id, s := range sources {
		// One JVM's figures must not pass for several brokers'.
		if s.err == nil && users[s.address.String()] > 1 {
			sources[id] = source{err: fmt.Errorf("%s is also another broker's address; put {host} or {id} in jmx.url, or use jmx.brokers", s.name)}
		}
	}
	return sources
}

func sourceOf(given message.JMXSource, b message.Broker) source {
	if given.URL == "" {
		return source{err: errors.New("it is not under jmx.brokers, and there is no jmx.url")}
	}
	host := url.PathEscape(b.Host)
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	address, err := url.Parse(strings.NewReplacer("{host}", host, "{id}", strconv.Itoa(int(b.ID))).Replace(string(given.URL)))
	if err != nil || strings.Contains(host, "@") {
		return source{err: errors.New("its host and id do not make a URL of jmx.url")}
	}
	return source{kind: given.Kind, address: address, name: kindNames[given.Kind] + " at " + address.Host}
}

func (r *Reader) sample(ctx context.Context, broker int32, s source) (taken sample, err error) {
	if s.err != nil {
		return taken, s.err
	}
	if s.kind == message.Jolokia {
		taken, err = r.fetch(ctx, s, http.MethodPost, "application/json", jolokiaRequest(broker), readJolokia)
	} else {
		taken, err = r.fetch(ctx, s, http.MethodGet, "text/plain; version=0.0.4", nil, readExporter)
	}
	switch {
	case err == nil:
		return taken, nil
	case ctx.Err() != nil:
		return sample{}, fmt.Errorf("%s did not answer within jmx.timeout", s.name)
	}
	return sample{}, fmt.Errorf("no usable answer from %s: %w", s.name, err)
}

func (r *Reader) fetch(ctx context.Context, s source, method, accept string, body io.Reader, read func(io.Reader) (sample, error)) (sample, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.address.String(), body)
	if err != nil {
		return sample{}, errors.New("its address is not a URL") // the cause would quote the login
	}
	request.Header = http.Header{"Accept": {accept}, "Content-Type": {accept}, "User-Agent": {"loupe"}}
	if password, given := s.address.User.Password(); given {
		request.SetBasicAuth(s.address.User.Username(), password)
	} else if login := r.settings.Renewal.Or(r.settings.Credentials()); login.Username != "" {
		request.SetBasicAuth(login.Username, string(login.Password))
	}
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		return sample{}, err
	}
	defer func() { _ = response.Body.Close() }()
	switch status := response.StatusCode; status {
	case http.StatusOK:
		return read(response.Body)
	case http.StatusUnauthorized, http.StatusForbidden:
		return sample{}, fmt.Errorf("it refused Loupe's login (HTTP %d); check jmx.username and jmx.password", status)
	default:
		return sample{}, fmt.Errorf("HTTP %d; check the address and jmx.kind", status)
	}
}
