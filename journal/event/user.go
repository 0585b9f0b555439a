package event

import "time"

// Login is a token that was issued. Secret refers to its hash.
type Login struct {
	Secret  string      `json:"secret"`
	Expires time.Time   `json:"expires"`
	Address string      `json:"address"`
	Through AccountKind `json:"through,omitempty"`
}

// Logouts lists tokens that no longer work, by the references of their erased hashes.
type Logouts struct {
	Secrets []string `json:"secrets"`
}

// Password refers to the hash of a password, or of a service's token.
type Password struct {
	Secret string `json:"secret"`
}

// Refusal is something that Loupe would not let a caller do. The first is journalled at
// once, and its repeats are summed into one more event a minute.
type Refusal struct {
	Attempt string `json:"attempt"` // "login", or a method and a route
	Reason  string `json:"reason"`
	Address string `json:"address"`
	Count   int    `json:"count"`
}

// UserSubject names a user's stream.
func UserSubject(user string) Subject { return Subject{Stream: "user/" + user} }

// The events of a user.
var (
	LoggedIn      = define[Login]("user.logged_in")
	LoggedOut     = define[Logouts]("user.logged_out")
	LoginsExpired = define[Logouts]("user.logins_expired")
	// LoginsEnded follows the removal of their user, or a change of password.
	LoginsEnded       = define[Logouts]("user.logins_ended")
	PasswordGenerated = define[Password]("user.password_generated")
	Refused           = define[Refusal]("user.refused")
)
