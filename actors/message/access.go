package message

import "context"

type toAccess struct{}

func (toAccess) To() Addressee { return Access }

// Login trades a password for a token.
type Login struct {
	Call[Secret]
	toAccess
	User     string
	Password Secret
}

// Authenticate asks whose a token is.
type Authenticate struct {
	Call[Identity]
	toAccess
	Token     Secret
	ForWorker bool // a token from NewWorkerToken will do too
}

// Identity is the holder of a token.
type Identity struct {
	Caller Caller
	Valid  context.Context // ends when the token does, or its holder loses a permission
}

// Logout revokes a token.
type Logout struct {
	Call[Done]
	toAccess
	Token Secret
}

// NoteRefusal has a refusal of the caller journalled.
type NoteRefusal struct {
	Call[Done]
	toAccess
	Attempt string
	Reason  string
	Topic   string // that the reason names, if any
}
