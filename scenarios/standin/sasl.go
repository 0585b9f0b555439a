package standin

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// SASL puts a mechanism that the embedded broker lacks in front of it. As Kafka does, it hangs up
// on a request that comes before the login or after the session's end.
type SASL struct {
	net.Listener
	Mechanism string
	// Judge returns how long the session lasts, or the reason for a refusal.
	Judge func(proof []byte) (session time.Duration, refusal error)
}

// Accept returns a connection from which only admitted requests can be read.
func (s SASL) Accept() (net.Conn, error) {
	conn, err := s.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &saslConn{Conn: conn, rules: s}, nil
}

type saslConn struct {
	net.Conn
	rules    SASL
	admitted bytes.Buffer
	until    time.Time
	refusal  error
}

func (c *saslConn) Read(p []byte) (int, error) {
	for c.admitted.Len() == 0 {
		if err := c.takeRequest(); err != nil {
			_ = c.Close()
			return 0, err
		}
	}
	return c.admitted.Read(p)
}

func (c *saslConn) takeRequest() error {
	frame := make([]byte, 4)
	if _, err := io.ReadFull(c.Conn, frame); err != nil {
		return err
	}
	frame = append(frame, make([]byte, binary.BigEndian.Uint32(frame))...)
	if _, err := io.ReadFull(c.Conn, frame[4:]); err != nil {
		return err
	}
	body := kbin.Reader{Src: frame[4:]}
	key, version, id := kmsg.Key(body.Int16()), body.Int16(), body.Int32()
	body.NullableString() // the client's id
	var response kmsg.Response
	switch {
	case key == kmsg.SASLHandshake:
		handshake := &kmsg.SASLHandshakeResponse{Version: version, SupportedMechanisms: []string{c.rules.Mechanism}}
		if response = handshake; body.String() != c.rules.Mechanism {
			handshake.ErrorCode = kerr.UnsupportedSaslMechanism.Code
		}
	case key == kmsg.SASLAuthenticate:
		response = c.authenticate(body.Bytes())
		response.SetVersion(version)
	case key == kmsg.ApiVersions && c.until.IsZero(), time.Now().Before(c.until):
		c.admitted.Write(frame)
		return nil
	default:
		return io.EOF
	}
	reply := response.AppendTo(kbin.AppendInt32(nil, id))
	_, err := c.Write(kbin.AppendBytes(nil, reply))
	return err
}

func (c *saslConn) authenticate(proof []byte) kmsg.Response {
	if c.refusal == nil {
		var session time.Duration
		if session, c.refusal = c.rules.Judge(proof); c.refusal == nil {
			c.until = time.Now().Add(session)
			return &kmsg.SASLAuthenticateResponse{SessionLifetimeMillis: session.Milliseconds()}
		} else if c.rules.Mechanism == "OAUTHBEARER" { // it refuses in two steps
			return &kmsg.SASLAuthenticateResponse{SASLAuthBytes: []byte(c.refusal.Error())}
		}
	}
	return &kmsg.SASLAuthenticateResponse{ErrorCode: kerr.SaslAuthenticationFailed.Code, ErrorMessage: new(c.refusal.Error())}
}
