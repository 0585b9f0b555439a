package message

import (
	"errors"
	"time"
)

// JMXKind is a way to read JMX over HTTP.
type JMXKind string

// The kinds of source that Loupe reads.
const (
	Jolokia     JMXKind = "jolokia"
	JMXExporter JMXKind = "exporter"
)

// JMXSettings says where the brokers' metrics are.
type JMXSettings struct {
	// RegistrySettings has the login, TLS and time-out of every source, and no URLs.
	RegistrySettings
	Usual    JMXSource // for a broker that is not in Brokers; it may be zero
	Brokers  map[int32]JMXSource
	Interval time.Duration // zero means three poll intervals
}

// JMXSource is where one agent answers.
type JMXSource struct {
	URL  Secret // {host} and {id} stand for the broker's; it may hold a login
	Kind JMXKind
}

// Configured reports whether there is any source.
func (s JMXSettings) Configured() bool { return s.Usual.URL != "" || len(s.Brokers) > 0 }

// Of returns a broker's source, which is zero if it has none.
func (s JMXSettings) Of(broker int32) JMXSource {
	if own, ok := s.Brokers[broker]; ok {
		return own
	}
	return s.Usual
}

// GetGauges asks for the last readings of the brokers, and does not wait for the next.
type GetGauges struct {
	Call[*Gauges]
	toCluster
}

// Gauges is what a sweep does not say about the brokers. It is shared and must not be modified.
// The maps are by broker id, and lack a broker that has yet to be read.
type Gauges struct {
	// Led says whether the cluster has an active controller, by the Kafka protocol.
	Led Reading[bool]
	// Protocols are equal for brokers that accept the same versions of the same requests.
	Protocols map[int32]Reading[string]
	DiskBytes map[int32]Reading[int64]
	JMX       map[int32]BrokerMetrics
	// TopicBytes is the size of all the replicas on live brokers. It lacks a topic whose size is unknown.
	TopicBytes map[TopicKey]int64
}

// TopicKey tells a topic from an earlier one of the same name.
type TopicKey struct{ Name, ID string }

// BrokerMetrics is what JMX says about one broker.
type BrokerMetrics struct {
	Release                       Reading[string]
	Controlling                   Reading[bool]
	Files                         Reading[OpenFiles]
	Idle                          Reading[float64] // the request handlers' share of time, from 0 to 1
	FailedFetches, FailedProduces Reading[float64] // a second
}

// OpenFiles counts a process's file descriptors.
type OpenFiles struct{ Open, Limit int64 }

// Reading is one measurement. The zero Reading has yet to be made.
type Reading[T any] struct {
	Value T // valid only if Known
	At    time.Time
	Err   error
}

// Measured returns a reading that was made just now, or has failed.
func Measured[T any](value T, err error) Reading[T] {
	return Reading[T]{Value: value, At: time.Now(), Err: err}
}

// Known reports whether the reading was made and succeeded.
func (r Reading[T]) Known() bool { return !r.At.IsZero() && r.Err == nil }

// ErrNoSuchMetric marks a reading that a source which answers does not have.
var ErrNoSuchMetric = errors.New("has no such metric")
