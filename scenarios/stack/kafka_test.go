//go:build real

package stack_test

import (
	"context"
	"crypto/tls"
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"loupe/scenarios/stack"
)

func TestListenersAdmitOnlyTheirOwnClients(t *testing.T) {
	kafka, err := stack.StartKafka(t.Context(), t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, kafka.Close()) })
	ours := kafka.Certificates()
	foreign, err := stack.NewCertificates(t.TempDir())
	must(t, err)

	type options = []kgo.Opt
	overTLS := tlsOption(t, ours, nil)
	cases := map[string]struct {
		listener     stack.Listener
		right, wrong options
	}{
		"plaintext":              {stack.Plaintext, nil, options{overTLS}},
		"TLS":                    {stack.TLS, options{overTLS}, options{tlsOption(t, foreign, nil)}},
		"mutual TLS, none":       {stack.MutualTLS, options{tlsOption(t, ours, &ours)}, options{overTLS}},
		"mutual TLS, foreign":    {stack.MutualTLS, options{tlsOption(t, ours, &ours)}, options{tlsOption(t, ours, &foreign)}},
		"PLAIN":                  {stack.SASLPlaintext, options{adminPlain(stack.AdminPassword)}, options{adminPlain("wrong")}},
		"SCRAM-SHA-256":          {stack.SASLPlaintext, options{adminSHA256(stack.AdminPassword)}, options{adminSHA256("wrong")}},
		"SCRAM-SHA-512":          {stack.SASLPlaintext, options{adminSHA512(stack.AdminPassword)}, options{adminSHA512("wrong")}},
		"PLAIN over TLS":         {stack.SASLTLS, options{overTLS, adminPlain(stack.AdminPassword)}, options{overTLS, adminPlain("wrong")}},
		"SCRAM-SHA-256 over TLS": {stack.SASLTLS, options{overTLS, adminSHA256(stack.AdminPassword)}, options{overTLS, adminSHA256("wrong")}},
		"SCRAM-SHA-512 over TLS": {stack.SASLTLS, options{overTLS, adminSHA512(stack.AdminPassword)}, options{overTLS, adminSHA512("wrong")}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			for _, broker := range kafka.Brokers(c.listener) {
				if err := validateTopic(t, broker, c.right...); err != nil {
					t.Errorf("%s refused the right client: %v", broker, err)
				}
				err := validateTopic(t, broker, c.wrong...)
				if err == nil || errors.Is(err, kerr.TopicAuthorizationFailed) {
					t.Errorf("%s let the wrong client connect: %v", broker, err)
				}
			}
		})
	}

	t.Run("limited user logs in but may do nothing", func(t *testing.T) {
		login := kgo.SASL(scram.Auth{User: stack.LimitedUser, Pass: stack.LimitedPassword}.AsSha512Mechanism())
		err := validateTopic(t, kafka.Brokers(stack.SASLPlaintext)[0], login)
		if !errors.Is(err, kerr.TopicAuthorizationFailed) {
			t.Errorf("got %v, want %v", err, kerr.TopicAuthorizationFailed)
		}
	})
}

// validateTopic makes a request that needs permission and changes nothing.
func validateTopic(t *testing.T, broker string, options ...kgo.Opt) error {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(broker), kgo.RequestRetries(0))...)
	must(t, err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	topics, err := kadm.NewClient(client).ValidateCreateTopics(ctx, 1, 3, nil, "orders")
	if err != nil {
		return err
	}
	return topics.Error()
}

func tlsOption(t *testing.T, trusted stack.Certificates, client *stack.Certificates) kgo.Opt {
	t.Helper()
	authority, err := trusted.Authority()
	must(t, err)
	config := &tls.Config{RootCAs: authority}
	if client != nil {
		pair, err := tls.LoadX509KeyPair(client.ClientCertFile, client.ClientKeyFile)
		must(t, err)
		config.Certificates = []tls.Certificate{pair}
	}
	return kgo.DialTLSConfig(config)
}

func adminPlain(password string) kgo.Opt {
	return kgo.SASL(plain.Auth{User: stack.AdminUser, Pass: password}.AsMechanism())
}

func adminSHA256(password string) kgo.Opt {
	return kgo.SASL(scram.Auth{User: stack.AdminUser, Pass: password}.AsSha256Mechanism())
}

func adminSHA512(password string) kgo.Opt {
	return kgo.SASL(scram.Auth{User: stack.AdminUser, Pass: password}.AsSha512Mechanism())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
