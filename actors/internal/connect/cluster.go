// Package connect is a client for Kafka Connect's REST API, and knows which parts of a
// connector's config are secret.
package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
	"unicode"

	"loupe/actors/internal/upstream"
	"loupe/actors/message"
)

const (
	// defaultTimeout covers a plugin's validation, and the ten seconds in which workers miss a dead leader.
	defaultTimeout = 30 * time.Second
	retryPause     = 200 * time.Millisecond
	// unforwardable are the characters that a worker does not escape when it forwards a call to
	// another, which would then change the wrong thing.
	unforwardable = `/\%;{}`
)

// Cluster is safe for concurrent use.
type Cluster struct {
	anyWorker *upstream.Client
	workers   []*upstream.Client
	timeout   time.Duration
	plugins   sync.Map // class to definition
}

// New does not connect.
func New(settings message.ConnectSettings) (_ *Cluster, err error) {
	service, reach := fmt.Sprintf("the Connect cluster %q", settings.Name), settings.RegistrySettings
	reach.Timeout = cmp.Or(reach.Timeout, defaultTimeout)
	c := &Cluster{timeout: reach.Timeout, workers: make([]*upstream.Client, len(reach.URLs))}
	if c.anyWorker, err = upstream.New(service, reach); err != nil {
		return nil, err
	}
	for i, address := range settings.URLs {
		reach.URLs = []string{address}
		if c.workers[i], err = upstream.New(service, reach); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// read gives Connect's answer as it is, secrets and all.
func (c *Cluster) read(ctx context.Context, request upstream.Request) (message.Reply, error) {
	reply, err := c.retrying(ctx, func() (message.Reply, error) { return c.anyWorker.Read(ctx, request) })
	// Every change starts with a read, so no connector is made that could not be deleted.
	if failure, ok := errors.AsType[*upstream.Failure](err); ok && failure.Status == http.StatusBadRequest && strings.ContainsFunc(strings.Join(request.Path, ""), suspicious) {
		err = &message.Rejection{Kind: message.Invalid, Reason: `this Connect cluster's web server refuses names with /, \, % or a control character`}
	}
	return reply, err
}

func suspicious(r rune) bool { return strings.ContainsRune(`/\%`, r) || unicode.IsControl(r) }

func (c *Cluster) get(ctx context.Context, path ...string) (message.Reply, error) {
	return c.read(ctx, upstream.Request{Path: path})
}

// Write makes a change at most once. Its answer and its error are masked with secrets.
func (c *Cluster) Write(ctx context.Context, request upstream.Request, secrets Secrets) (message.Reply, error) {
	reply, err := c.retrying(ctx, func() (message.Reply, error) {
		if strings.ContainsAny(strings.Join(request.Path, ""), unforwardable) {
			return c.writeDirectly(ctx, request)
		}
		return c.anyWorker.Write(ctx, request)
	})
	if err != nil {
		return message.Reply{}, secrets.inError(err)
	}
	return secrets.inReply(reply), nil
}

// writeDirectly offers a change to each worker until it finds the one that may make it.
func (c *Cluster) writeDirectly(ctx context.Context, request upstream.Request) (reply message.Reply, err error) {
	query := url.Values{"forward": {"false"}}
	maps.Copy(query, request.Query)
	request.Query = query
	var declined error
	for _, worker := range c.workers {
		reply, err = worker.Write(ctx, request)
		if failure, down := errors.AsType[*upstream.Failure](err); notYet(err) {
			declined = err
		} else if !down || !failure.Refused() {
			return reply, err
		}
	}
	return reply, cmp.Or(declined, err)
}

func (c *Cluster) retrying(ctx context.Context, call func() (message.Reply, error)) (message.Reply, error) {
	for deadline := time.Now().Add(c.timeout); ; {
		reply, err := call()
		if !notYet(err) || time.Now().After(deadline) {
			return reply, err
		}
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return reply, err
		}
	}
}

// notYet tells whether Connect did nothing, and may do better soon: it is rebalancing, or has
// not noticed that its leader is dead. Only the message tells these from other errors.
func notYet(err error) bool {
	rejection, ok := errors.AsType[*message.Rejection](err)
	switch {
	case !ok:
		return false
	case rejection.Status == http.StatusConflict:
		return !strings.Contains(rejection.Reason, "already exists")
	}
	return rejection.Status == http.StatusInternalServerError &&
		strings.Contains(rejection.Reason, "trying to forward REST request: java.net.ConnectException")
}
