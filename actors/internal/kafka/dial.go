package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"
	"github.com/segmentio/kafka-go/protocol/saslauthenticate"
	"github.com/segmentio/kafka-go/protocol/saslhandshake"
	"github.com/segmentio/kafka-go/sasl"
	"github.com/twmb/franz-go/pkg/kerr"

	"loupe/actors/internal/kafka/login"
)

// A broker may limit a SASL session, and then hangs up on the first request that comes after its
// end. kafka-go's Transport drops the limit that the broker states, so we log in ourselves, and
// stop using a connection halfway through its session. A new one is safer than logging in again
// on the old, which Kafka refuses if the principal has changed. Renewed credentials retire the
// connections in the same way.

const (
	connectTimeout = 3 * time.Second
	// shortestSession leaves a request time to arrive.
	shortestSession = time.Second
)

// errRetired closes a connection before anything is sent on it.
var errRetired = errors.New("the connection's login is outdated, or near its end")

// dialler makes connections with one set of credentials.
type dialler struct {
	clientID  string
	tls       *tls.Config    // nil for plaintext
	mechanism sasl.Mechanism // nil for no login
	unusable  error          // why the credentials make no mechanism
	outdated  func() bool    // whether they have been renewed
}

// connect does not log in.
func (d dialler) connect(ctx context.Context, plain *net.Dialer, network, address string) (net.Conn, error) {
	if d.unusable != nil {
		return nil, loginError{d.unusable}
	}
	conn, err := plain.DialContext(ctx, network, address)
	if err != nil || d.tls == nil {
		return conn, err
	}
	host, _, _ := net.SplitHostPort(address) // it was good enough to dial
	config := d.tls.Clone()
	config.ServerName = cmp.Or(config.ServerName, host)
	return tls.Client(conn, config), nil
}

// dial needs a deadline on ctx, which the Transport sets.
func (d dialler) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := d.connect(ctx, &net.Dialer{Timeout: connectTimeout}, network, address)
	if err != nil {
		return nil, err
	} else if d.mechanism == nil {
		return limitedConn{conn, limitedAddr{Addr: conn.LocalAddr(), outdated: d.outdated}}, nil
	}
	host, written, _ := net.SplitHostPort(address) // it was good enough to dial
	port, _ := strconv.Atoi(written)
	retirement, err := d.logIn(sasl.WithMetadata(ctx, &sasl.Metadata{Host: host, Port: port}), protocol.NewConn(conn, d.clientID))
	if err != nil {
		_ = conn.Close() // it has failed already
		return nil, loginError{err}
	}
	return limitedConn{conn, limitedAddr{conn.LocalAddr(), retirement, d.outdated}}, nil
}

// logIn returns when to stop using the connection, which is zero for never.
func (d dialler) logIn(ctx context.Context, conn *protocol.Conn) (retirement time.Time, err error) {
	deadline, _ := ctx.Deadline()
	if err := conn.SetDeadline(deadline); err != nil { // the Transport sets its own next
		return retirement, err
	}
	if err := d.shakeHands(conn); err != nil {
		return retirement, err
	}
	attempt, proof, err := d.mechanism.Start(ctx)
	for done := false; err == nil && !done; {
		sent := time.Now()
		var reply protocol.Message
		if reply, err = conn.RoundTrip(&saslauthenticate.Request{AuthBytes: proof}); err != nil {
			break
		}
		answer := reply.(*saslauthenticate.Response)
		if answer.ErrorCode != 0 {
			reason := cmp.Or(answer.ErrorMessage, kerr.TypedErrorForCode(answer.ErrorCode).Message)
			if explainer, ok := attempt.(login.Explainer); ok {
				reason = explainer.Explain(reason)
			}
			return retirement, loginRefusal(reason)
		}
		if lifetime := time.Duration(min(answer.SessionLifetimeMs, 1<<40)) * time.Millisecond; lifetime >= shortestSession {
			retirement = sent.Add(lifetime / 2)
		} else if lifetime > 0 {
			return retirement, fmt.Errorf("the session would last only %v; the token is about to expire, or connections.max.reauth.ms is too low", lifetime)
		}
		done, proof, err = attempt.Next(ctx, answer.AuthBytes)
	}
	return retirement, err
}

func (d dialler) shakeHands(conn *protocol.Conn) error {
	reply, err := conn.RoundTrip(new(apiversions.Request))
	if err != nil {
		return err
	}
	versions := make(map[protocol.ApiKey]int16)
	for _, offer := range reply.(*apiversions.Response).ApiKeys {
		key := protocol.ApiKey(offer.ApiKey)
		versions[key] = key.SelectVersion(offer.MinVersion, offer.MaxVersion)
	}
	conn.SetVersions(versions)
	if reply, err = conn.RoundTrip(&saslhandshake.Request{Mechanism: d.mechanism.Name()}); err != nil {
		return err
	}
	switch answer := reply.(*saslhandshake.Response); {
	case answer.ErrorCode == 0:
		return nil
	case len(answer.Mechanisms) == 0:
		return loginRefusal("this listener takes no SASL login")
	default:
		return loginRefusal(fmt.Sprintf("this listener takes %v, and not %s", answer.Mechanisms, d.mechanism.Name()))
	}
}

// limitedConn carries its retirement in its address, which is all that the Transport lets us see of it.
type limitedConn struct {
	net.Conn
	local limitedAddr
}

type limitedAddr struct {
	net.Addr
	retirement time.Time // zero for never
	outdated   func() bool
}

func (c limitedConn) LocalAddr() net.Addr { return c.local }

func retired(conn net.Conn) bool {
	local, limited := conn.LocalAddr().(limitedAddr)
	return limited && (local.outdated() || !local.retirement.IsZero() && time.Now().After(local.retirement))
}
