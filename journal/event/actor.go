package event

// Restart is an actor that crashed and was started again. It goes on that actor's stream.
type Restart struct {
	Actor   string `json:"actor"`
	Reason  string `json:"reason"`
	Attempt int    `json:"attempt"` // counts crashes in close succession
}

// ActorRestarted follows a crash.
var ActorRestarted = define[Restart]("actor.restarted")
