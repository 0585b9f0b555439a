package event

import "time"

// Restart is an actor that crashed and was started again. It goes on that actor's stream.
type Restart struct {
	Actor   string `json:"actor"`
	Reason  string `json:"reason"`
	Attempt int    `json:"attempt"` // counts crashes in close succession
}

// WriteFailure is a time during which the journal could not be written. It ended at the
// event's time, and the events that were held back meanwhile come next.
type WriteFailure struct {
	Since  time.Time `json:"since"`
	Reason string    `json:"reason"`
}

// The events of the server itself.
var (
	ActorRestarted   = define[Restart]("actor.restarted")
	JournalRecovered = define[WriteFailure]("journal.recovered")
)
