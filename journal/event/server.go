package event

import "time"

// Restart is an actor that crashed and was started again. It goes on that actor's stream.
type Restart struct {
	Actor   string `json:"actor"`
	Reason  string `json:"reason"`
	Attempt int    `json:"attempt"` // counts crashes in close succession
	// Stopped says that the actor was not needed again, as when the crash ended its query.
	Stopped bool `json:"stopped,omitempty"`
}

// WriteFailure is a time during which the journal could not be written. It ended at the
// event's time, and the events that were held back meanwhile come next.
type WriteFailure struct {
	Since  time.Time `json:"since"`
	Reason string    `json:"reason"`
}

// Reload is a reading of the configuration by a running server. It names settings, and never has their values.
type Reload struct {
	Renewed      []string `json:"renewed"`
	NeedsRestart []string `json:"needsRestart"` // these have changed, and keep their old values until then
}

// ReloadFailure is a configuration of which nothing was taken.
type ReloadFailure struct {
	Reason string `json:"reason"`
}

// ConfigSubject is what reloads are about.
func ConfigSubject() Subject { return Subject{Stream: "server/config"} }

// The events of the server itself.
var (
	ActorRestarted   = define[Restart]("actor.restarted")
	JournalRecovered = define[WriteFailure]("journal.recovered")
	ServerReloaded   = define[Reload]("server.reloaded")
	ReloadFailed     = define[ReloadFailure]("server.reload_failed")
)
