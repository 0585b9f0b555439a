package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"
	"github.com/segmentio/kafka-go/sasl"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const knockPatience = 5 * time.Second

// What a listener wants, which it shows only by hanging up.
var (
	ErrWantsTLS         = errors.New("the listener speaks TLS")
	ErrWantsPlaintext   = errors.New("the listener does not speak TLS")
	ErrWantsCertificate = errors.New("the listener asks for a client certificate, and got none that it accepts")
	ErrWantsLogin       = errors.New("the listener wants a SASL login")
	ErrWantsOtherLogin  = errors.New("the listener hung up on the login")
)

// Visit asks one address to describe the brokers. If it hangs up or is silent, Visit finds out
// why, if it can.
func (c *Client) Visit(ctx context.Context, address string) (Metadata, error) {
	response, err := askAt[*kmsg.MetadataResponse](ctx, c, address, metadataRequest([]string{}))
	if err == nil {
		return c.readMetadata(response)
	}
	failed, _ := errors.AsType[*net.OpError](err)
	if failed != nil && failed.Op == "dial" || errors.As(err, new(loginRefusal)) || errors.As(err, new(*tls.CertificateVerificationError)) {
		return Metadata{}, err
	} else if wanted := c.dialler().whatIsWanted(ctx, address, connectionDied(err)); wanted != nil {
		return Metadata{}, wanted
	}
	return Metadata{}, err
}

// whatIsWanted tries the listener with and without TLS. It sends no login either way.
func (d dialler) whatIsWanted(ctx context.Context, address string, hungUp bool) error {
	var asked bool
	ours, other := d.tls.Clone(), (*tls.Config)(nil)
	if ours == nil {
		other = &tls.Config{InsecureSkipVerify: true} // only to see whether it is TLS at all
	}
	for _, config := range slices.DeleteFunc([]*tls.Config{ours, other}, func(c *tls.Config) bool { return c == nil }) {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			if asked = true; len(config.Certificates) == 0 {
				return new(tls.Certificate), nil
			}
			return &config.Certificates[0], nil
		}
	}
	switch answers := d.knock(ctx, address, ours); {
	case answers && hungUp && d.mechanism == nil:
		return ErrWantsLogin
	case answers && hungUp:
		return ErrWantsOtherLogin
	case answers:
	case asked:
		return ErrWantsCertificate
	case ours == nil && (d.knock(ctx, address, other) || asked):
		return ErrWantsTLS
	case ours != nil && d.knock(ctx, address, nil):
		return ErrWantsPlaintext
	}
	return nil
}

// knock reports whether a listener answers the one request that needs no login.
func (d dialler) knock(ctx context.Context, address string, config *tls.Config) bool {
	ctx, cancel := context.WithTimeout(ctx, knockPatience)
	defer cancel()
	d.tls = config
	conn, err := d.connect(ctx, new(net.Dialer), "tcp", address)
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }() // only its answer matters
	deadline, _ := ctx.Deadline()
	if err = conn.SetDeadline(deadline); err == nil {
		err = protocol.WriteRequest(conn, 0, correlationID, d.clientID, new(apiversions.Request))
	}
	if err == nil {
		_, err = readFrame(conn, nil, nil)
	}
	return err == nil
}

// PrepareLogin gets what a login needs from elsewhere: a token, or AWS credentials.
func (c *Client) PrepareLogin(ctx context.Context) error {
	d := c.dialler()
	if d.mechanism == nil {
		return d.unusable
	}
	host, _, _ := strings.Cut(c.seeds[0], ":")
	_, _, err := d.mechanism.Start(sasl.WithMetadata(ctx, &sasl.Metadata{Host: host}))
	return err
}
