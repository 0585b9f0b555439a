package event

import (
	"slices"
	"time"
)

// Level is how urgent an alert is.
type Level string

// The levels.
const (
	Info     Level = "INFO"
	Low      Level = "LOW"
	Medium   Level = "MEDIUM"
	High     Level = "HIGH"
	Critical Level = "CRITICAL"
)

// Levels lists the levels, the least urgent first.
var Levels = []Level{Info, Low, Medium, High, Critical}

// Above reports whether l is more urgent than other.
func (l Level) Above(other Level) bool { return slices.Index(Levels, l) > slices.Index(Levels, other) }

// Category is what an alert is about.
type Category string

// The categories.
const (
	Infrastructure Category = "Infrastructure"
	Consumers      Category = "Consumers"
	KafkaConnect   Category = "Kafka Connect"
	Topics         Category = "Topics"
	Producers      Category = "Producers"
	Processors     Category = "Processors"
)

// Categories lists the categories.
var Categories = []Category{Infrastructure, Consumers, KafkaConnect, Topics, Producers, Processors}

// Alert is an incident as of one event.
type Alert struct {
	ID       string   `json:"id"`      // the same in all the events of an incident
	AlertID  int64    `json:"alertId"` // of its setting, such as 1000
	Level    Level    `json:"level"`   // it only rises, and a resolve keeps it
	Category Category `json:"category"`
	Instance string   `json:"instance"`
	Summary  string   `json:"summary"`

	StartsAt time.Time `json:"startsAt"`
	EndsAt   time.Time `json:"endsAt,omitzero"`

	// Notify holds the ids of the channels that are to deliver this event.
	Notify []string `json:"notify,omitempty"`
	// Silence is the id of the silence that left Notify empty.
	Silence string `json:"silence,omitempty"`
	// Cause is the seq of the event that the alert reports, if it reports one.
	Cause uint64 `json:"cause,omitempty"`

	// The rest is set only in an alert that a user posted.
	Source       string `json:"source,omitempty"`
	Docs         string `json:"docs,omitempty"`
	GeneratorURL string `json:"generatorURL,omitempty"`
}

// AlertSubject names the stream of a rule's alerts.
func AlertSubject(environment, rule string, topics []string) Subject {
	return Subject{Environment: environment, Stream: "alert/" + rule, Topics: topics}
}

// The events of an alert.
var (
	AlertRaised = define[Alert]("alert.raised")
	// AlertEscalated raises an open alert's level.
	AlertEscalated = define[Alert]("alert.escalated")
	// AlertAnnounced tells more channels of an open alert, as when its silence ends.
	AlertAnnounced = define[Alert]("alert.announced")
	AlertResolved  = define[Alert]("alert.resolved")
	// AlertNoted is an alert that is never open. Only one that a user posted may have an EndsAt.
	AlertNoted = define[Alert]("alert.noted")
)

// AlertTypes names the events of an alert.
var AlertTypes = []string{AlertRaised.Name, AlertEscalated.Name, AlertAnnounced.Name, AlertResolved.Name, AlertNoted.Name}

// Silence keeps alerts from their channels until a time. They are still journalled.
type Silence struct {
	AlertID  int64     `json:"alertId,omitempty"`  // zero for all
	Instance string    `json:"instance,omitempty"` // in which * is any text; empty for all
	Reason   string    `json:"reason,omitempty"`
	Until    time.Time `json:"until"`
}

// SilenceSubject names a silence's stream.
func SilenceSubject(environment, id string) Subject {
	return Subject{Environment: environment, Stream: "silence/" + id}
}

// The events of a silence. Its expiry needs none.
var (
	SilenceCreated = define[Change[Silence]]("silence.created")
	SilenceLifted  = define[Change[Silence]]("silence.lifted")
)
