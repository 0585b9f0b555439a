package message

import (
	"time"

	"loupe/journal/event"
	"loupe/journal/state"
)

type toChannels struct{}

func (toChannels) To() Addressee { return Channels }

// Purpose is what a channel delivers. The channels of each have their own names and permissions.
type Purpose bool

// The purposes.
const (
	ForAlerts Purpose = false
	ForAudit  Purpose = true
)

func (p Purpose) String() string {
	if p == ForAudit {
		return "audit"
	}
	return "alert"
}

// Managing is what it takes to change or test such a channel, or to read its secret properties.
func (p Purpose) Managing() Permission {
	if p == ForAudit {
		return ManageConnections | p.Hearing()
	}
	return ManageAlertRules
}

// Hearing is what it takes to see all that such a channel delivers. Whoever decides where that
// goes needs it too.
func (p Purpose) Hearing() Permission {
	if p == ForAlerts {
		return ViewAlertRules
	}
	needs := ViewAuditLogs
	for kind, permission := range toSee {
		if kind != "query" { // it changes nothing, so it is no audit entry
			needs |= permission
		}
	}
	return needs &^ ViewSQLProcessors // see asAuditor
}

// NoSuchChannel is the error for an id or a name that is not among this purpose's.
func (p Purpose) NoSuchChannel(given string) error {
	return NotFound.Errorf("there is no %s channel with the id or name %.80q", p, given)
}

// Beat hands a heartbeat to the channels in its Notify, and is answered at once. It is not
// journalled, and one that cannot be delivered is dropped, since the next will follow.
type Beat struct {
	Call[Done]
	toChannels
	Environment string
	Alert       event.Alert // its EndsAt is when it lapses, unless another has come
}

// CheckAlertmanagers probes every endpoint of every Alertmanager connection.
type CheckAlertmanagers struct {
	Call[[]ServiceNode]
	toChannels
}

// ListChannels asks for the channels of a purpose, in order of name. A caller who cannot manage
// them gets no secret properties, and one who is confined gets no Delivery.
type ListChannels struct {
	Call[[]ChannelView]
	toChannels
	Purpose      Purpose
	WithDelivery bool
}

// ChannelView is a channel with its id.
type ChannelView struct {
	ID string
	state.Channel
	Masked   []event.Property // the secret properties that have a value, each with a mask for it
	Delivery *OutboxView      // nil unless it was asked for
}

// OutboxView is how a channel's outbox stands.
type OutboxView struct {
	Backlog int
	// Problem is why the latest attempt failed, or why none can be made. It is empty if all is well.
	Problem     string
	FailedAt    time.Time
	DeliveredAt time.Time // since the server started
}

// PutChannel creates a channel, or replaces the one with this ID. An empty name or connection
// keeps the old one, and an empty template follows from the connection.
type PutChannel struct {
	Call[SavedChannel]
	toChannels
	Purpose                    Purpose
	ID                         string // or its name; empty for a new one
	Name, Template, Connection string
	Properties                 []event.Property
	DryRun                     bool
	// Assuming lets a dry run judge the channel as if this change to its connection had been made.
	Assuming *PutConnection
}

// SavedChannel has a Difference only after a dry run.
type SavedChannel struct {
	ChannelView
	Difference
}

// DeleteChannel deletes a channel that no rule names, with its backlog.
type DeleteChannel struct {
	Call[Done]
	toChannels
	Purpose Purpose
	ID      string // or its name
}

// TestChannel makes one attempt to send a test alert or entry.
type TestChannel struct {
	Call[Done]
	toChannels
	Purpose     Purpose
	ID          string // or its name
	Environment string
}
