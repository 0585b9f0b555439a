package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"strconv"
	"sync"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	kgosasl "github.com/twmb/franz-go/pkg/sasl"

	"loupe/actors/internal/kafka/login"
	"loupe/actors/message"
)

// rememberedLogins is enough for a login to each of a client's connections at once.
const rememberedLogins = 32

// Access connects franz-go's clients, which have the groups and transactions that Client lacks.
type Access struct {
	options []kgo.Opt
	login   *adaptedLogin
}

// NewAccess calls nobody yet.
func NewAccess(settings message.KafkaSettings, clientID string) (*Access, error) {
	timeout := cmp.Or(settings.Timeout, defaultTimeout)
	latest, err := diallers(settings, clientID)
	if err != nil {
		return nil, err
	}
	a := &Access{login: &adaptedLogin{name: settings.SASL.Mechanism, dialler: latest}, options: []kgo.Opt{
		kgo.SeedBrokers(settings.Brokers...), kgo.ClientID(clientID), kgo.DisableClientMetrics(),
		kgo.RetryTimeout(timeout), kgo.Dialer(func(ctx context.Context, network, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			conn, err := latest().connect(ctx, new(net.Dialer), network, address)
			if secured, ok := conn.(*tls.Conn); ok {
				if err := secured.HandshakeContext(ctx); err != nil {
					_ = conn.Close() // it has failed already
					return nil, err
				}
			}
			return conn, err
		}),
	}}
	if settings.SASL.Mechanism != "" {
		a.options = append(a.options, kgo.SASL(a.login))
	}
	return a, nil
}

// Options gives the brokers, TLS and login, followed by more.
func (a *Access) Options(more ...kgo.Opt) []kgo.Opt { return slices.Concat(a.options, more) }

// Explain words a client's error without any secret that a broker quoted in refusing a login.
func (a *Access) Explain(err error) string {
	text := err.Error()
	if !errors.Is(err, kerr.SaslAuthenticationFailed) {
		return text
	}
	a.login.mu.Lock()
	defer a.login.mu.Unlock()
	for _, attempt := range a.login.recent {
		text = attempt.Explain(text)
	}
	a.login.recent = nil
	return text
}

// adaptedLogin is a mechanism of kafka-go as one of franz-go.
type adaptedLogin struct {
	name    string
	dialler func() *dialler

	mu     sync.Mutex
	recent []login.Explainer
}

func (l *adaptedLogin) Name() string { return l.name }

func (l *adaptedLogin) Authenticate(ctx context.Context, address string) (kgosasl.Session, []byte, error) {
	d := l.dialler()
	if d.unusable != nil {
		return nil, nil, d.unusable
	}
	host, written, _ := net.SplitHostPort(address) // it was good enough to dial
	port, _ := strconv.Atoi(written)
	ctx = sasl.WithMetadata(ctx, &sasl.Metadata{Host: host, Port: port})
	attempt, proof, err := d.mechanism.Start(ctx)
	if err != nil {
		return nil, nil, err
	}
	if explainer, ok := attempt.(login.Explainer); ok {
		l.mu.Lock()
		l.recent = append(l.recent[max(0, len(l.recent)-rememberedLogins):], explainer)
		l.mu.Unlock()
	}
	return challenger(func(challenge []byte) (bool, []byte, error) { return attempt.Next(ctx, challenge) }), proof, nil
}

type challenger func(challenge []byte) (done bool, response []byte, err error)

func (c challenger) Challenge(challenge []byte) (bool, []byte, error) { return c(challenge) }
