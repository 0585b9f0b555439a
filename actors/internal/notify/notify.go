// Package notify delivers alerts and audit entries to outside services.
//
// A Kind describes a service: what its connection and its channel take, and how to make a Sender
// from them. A Sender tries once, and its error says whether another try could help.
package notify

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"loupe/journal/event"
)

// Notice is one thing to deliver: an alert, or to an audit channel an entry.
type Notice struct {
	event.Alert
	Audit       Audit
	Environment string    // empty for what concerns the whole server
	Time        time.Time // of the event
	Phase       Phase
	Was         event.Level // in an escalation, the level at which the channel last heard of it
}

// Ends returns the resolve that a notice is, or that it implies for the level before an escalation.
func (n Notice) Ends() (Notice, bool) {
	if n.Phase == Escalated && n.Was != "" {
		n.Phase, n.Level, n.EndsAt = Resolved, n.Was, n.Time
	}
	return n, n.Phase == Resolved
}

// Phase says what a notice announces.
type Phase int

// The phases.
const (
	Firing    Phase = iota // raised, or announced late
	Escalated              // it was sent before, at a lower level
	Resolved
	Once // it will never be resolved; also a test
	Heartbeat
)

// Sender delivers to one channel. No error holds a secret.
type Sender interface {
	// Send makes one attempt. An error wrapping ErrRefused is permanent, and one wrapping
	// ErrPartial is a delivery. Any other is worth another attempt, and may be a *Later.
	Send(ctx context.Context, notice Notice) error
}

// Forgetful is a Sender whose service drops an alert unless it is repeated.
type Forgetful interface {
	Sender
	// Remind repeats alerts that the service was sent: the open ones, and those that ended within RemindOfEndFor.
	Remind(ctx context.Context, sent []Notice) error
	// Interval is how often to call Remind.
	Interval() time.Duration
}

const (
	// RemindEvery is well inside the five minutes after which Alertmanager drops an alert.
	RemindEvery = time.Minute
	// RemindOfEndFor lets a resolve reach a peer that missed it, for as long as that peer keeps the alert.
	RemindOfEndFor = 5 * time.Minute
)

var (
	// ErrRefused marks a failure that another attempt would only repeat.
	ErrRefused = errors.New("refused")
	// ErrPartial marks a delivery that some of a service's peers missed. Reminders make it good.
	ErrPartial = errors.New("only some peers took the alert")
)

// Later is a failure after which the service wants a pause.
type Later struct {
	Wait time.Duration
	Err  error
}

func (l *Later) Error() string { return l.Err.Error() }
func (l *Later) Unwrap() error { return l.Err }

// Values holds the properties of a connection or a channel, by their keys as Property spells
// them. A property that is no list has one value, and one that is not set has none.
type Values map[string][]string

// PropertyType is the type of a property's value.
type PropertyType int

// The types. A Number is in decimal digits, and a Flag is true or false.
const (
	Text PropertyType = iota
	Number
	Flag
	List
)

// Property describes one key of a connection or a channel.
type Property struct {
	Key, Description string
	Type             PropertyType
	Required         bool
	// Secret values stay out of the journal's events. A connection's are never shown again.
	Secret bool
	// URL values are secret when they have a query or a login, where services put tokens.
	URL     bool
	Choices []string
}

// Hides reports whether the property is secret with these values.
func (p Property) Hides(values []string) bool {
	return p.Secret || p.URL && slices.ContainsFunc(values, func(text string) bool { return strings.ContainsAny(text, "?@") })
}

// Template is a name with the properties that go with it.
type Template struct {
	Name, Description string
	Aliases           []string
	Properties        []Property
}

// Kind is a service that alerts, or audit entries, can go to. Its functions do no I/O unless they take a context,
// and their errors name the property at fault.
type Kind struct {
	Connection, Channel Template
	Audit               bool // its channels take audit entries, and no alerts
	// Check refuses a connection that no channel could use.
	Check func(connection Values) error
	// New refuses a channel that could not work.
	New func(connection, channel Values) (Sender, error)
	// Probe, which may be nil, checks each endpoint of a connection without alerting anybody.
	Probe func(ctx context.Context, connection Values) []Endpoint
}

// Endpoint is the result of a probe.
type Endpoint struct {
	Address string // without a login
	Err     error
}

// Kinds lists the services. One that takes both alerts and audit entries has a kind for each.
func Kinds() []Kind {
	return []Kind{slackKind(), pagerDutyKind(), datadogKind(), cloudWatchKind(), alertmanagerKind(), webhookKind(), splunkKind(), auditWebhookKind()}
}
