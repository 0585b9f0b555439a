package message

import (
	"crypto/tls"
	"sync"
	"sync/atomic"
)

// Credentials is the part of a connection's settings that can be renewed while Loupe runs.
type Credentials struct {
	TLS      *tls.Config
	Username string
	Password Secret
	SASL     SASL // for Kafka, instead of the two above
}

// Renewal holds what has replaced a part of the settings that point to it, so every copy of
// those settings learns of it. A nil Renewal never has anything.
type Renewal[T any] struct{ latest atomic.Pointer[T] }

// Renew is for every later use.
func (r *Renewal[T]) Renew(value T) { r.latest.Store(&value) }

// Latest is nil until the first renewal, and another pointer after each.
func (r *Renewal[T]) Latest() *T {
	if r == nil {
		return nil
	}
	return r.latest.Load()
}

// Or returns the latest value, or first if there has been no renewal.
func (r *Renewal[T]) Or(first T) T {
	if latest := r.Latest(); latest != nil {
		return *latest
	}
	return first
}

// Follow returns a function that gives what build makes of the latest value. It builds once for
// each value, and hands build what it made before, which is zero at first.
func Follow[T, Built any](r *Renewal[T], first T, build func(value T, outdated Built) Built) func() Built {
	var (
		mu    sync.Mutex // guards from and built
		from  *T
		built Built
	)
	return func() Built {
		mu.Lock()
		defer mu.Unlock()
		latest := r.Latest()
		if latest == nil {
			latest = &first
		}
		if latest != from {
			from, built = latest, build(*latest, built)
		}
		return built
	}
}

// Credentials returns those of the start.
func (s KafkaSettings) Credentials() Credentials { return Credentials{TLS: s.TLS, SASL: s.SASL} }

// Credentials returns those of the start.
func (s RegistrySettings) Credentials() Credentials {
	return Credentials{TLS: s.TLS, Username: s.Username, Password: s.Password}
}

// Credentials returns those of the start.
func (s LDAPSettings) Credentials() Credentials {
	return Credentials{TLS: s.TLS, Username: s.BindDN, Password: s.BindPassword}
}

// Credentials returns those of the start.
func (s OIDCSettings) Credentials() Credentials {
	return Credentials{TLS: s.TLS, Password: s.ClientSecret}
}
