package ldap

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	goldap "github.com/go-ldap/ldap/v3"

	"loupe/actors/message"
)

// connection is encrypted, and bound as the service.
type connection struct {
	*Directory
	service message.Credentials
	socket  net.Conn
	ldap    *goldap.Conn
}

// with runs work on the first server that can finish it, starting with the one that last did.
func (d *Directory) with(ctx context.Context, work func(*connection) error) error {
	var failures error
	first, urls := int(d.preferred.Load()), d.settings.URLs
	for i := range urls {
		n := (first + i) % len(urls)
		err := d.try(ctx, urls[n], work)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if _, failed := errors.AsType[serverFailure](err); !failed {
			d.preferred.Store(int32(n))
			return err
		}
		failures = errors.Join(failures, fmt.Errorf("%s: %w", urls[n], err))
	}
	return fmt.Errorf("%w: %w", ErrDown, failures)
}

// serverFailure is an error that another server might not have.
type serverFailure struct{ error }

// failure tells a server that did not answer from one that answered no.
func failure(action string, err error) error {
	result, answered := errors.AsType[*goldap.Error](err)
	err = fmt.Errorf("%s: %w", action, err)
	if !answered || result.ResultCode >= goldap.ErrorNetwork || goldap.IsErrorAnyOf(err, goldap.LDAPResultBusy, goldap.LDAPResultUnavailable) {
		return serverFailure{err}
	}
	return err
}

func (d *Directory) try(ctx context.Context, server *url.URL, work func(*connection) error) error {
	socket, err := (&net.Dialer{Timeout: d.settings.Timeout}).DialContext(ctx, "tcp", server.Host)
	if err != nil {
		return serverFailure{err}
	}
	hangUp := func() { _ = socket.Close() } // which ends any call of the library's, as they take no context
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	c := &connection{Directory: d, socket: socket, service: d.settings.Renewal.Or(d.settings.Credentials())}
	config := c.service.TLS.Clone()
	config.ServerName = cmp.Or(config.ServerName, server.Hostname())
	c.allowTime()
	if server.Scheme == "ldaps" {
		secured := tls.Client(socket, config)
		if err := secured.HandshakeContext(ctx); err != nil {
			return serverFailure{fmt.Errorf("TLS: %w", err)}
		}
		c.ldap = goldap.NewConn(secured, true)
	} else {
		c.ldap = goldap.NewConn(socket, false)
	}
	c.ldap.SetTimeout(d.settings.Timeout)
	c.ldap.Start()
	defer func() { _ = c.ldap.Close() }() // the work is done
	if server.Scheme != "ldaps" {
		if err := c.ldap.StartTLS(config); err != nil {
			return serverFailure{fmt.Errorf("StartTLS: %w", err)}
		}
	}
	if err := c.bindAsService(); err != nil {
		return err
	}
	return work(c)
}

// allowTime covers what the library's time-out does not: handshakes and writes.
func (c *connection) allowTime() {
	_ = c.socket.SetDeadline(time.Now().Add(c.settings.Timeout)) // a closed socket fails the request too
}

func (c *connection) bind(dn string, password message.Secret) error {
	c.allowTime()
	return c.ldap.Bind(dn, string(password))
}

func (c *connection) bindAsService() error {
	if err := c.bind(c.service.Username, c.service.Password); err != nil {
		return serverFailure{fmt.Errorf("bind as ldap.bindDN: %w", err)}
	}
	return nil
}

// search fails rather than return a part of the answer.
func (c *connection) search(base string, scope int, filter string, attributes ...string) ([]*goldap.Entry, error) {
	c.allowTime()
	result, err := c.ldap.Search(&goldap.SearchRequest{BaseDN: base, Scope: scope, Filter: filter, Attributes: attributes})
	if err != nil {
		return nil, failure("search "+base, err)
	}
	return result.Entries, nil
}
