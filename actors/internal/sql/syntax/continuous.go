package syntax

// With is WITH name AS (query), in a processor.
type With struct {
	Span
	Name  Name
	Query *Select
}

// Store is what STORE says of a target. A format is nil if it is absent.
type Store struct {
	Key, Value *Name
}

// Continuous holds the clauses of a SELECT that only a processor has.
type Continuous struct {
	// Stream and Table are both unset if neither word is given.
	Stream, Table bool
	Laterals      []Lateral
	EventTime     Expr // nil if absent, as are the others
	Window        *Window
	Within, Grace *Name // lengths of time, such as 5m
}

// Lateral is LATERAL array AS name.
type Lateral struct {
	Array Expr
	Name  Name
}

// Window is WINDOW BY, or a window in GROUP BY.
type Window struct {
	Span
	Kind          WindowKind
	Size, Advance Name // only a Hop has an advance
	InGroupBy     bool
}

// WindowKind is the keyword of a window.
type WindowKind string

// The kinds of window.
const (
	Tumble  WindowKind = "TUMBLE"
	Hop     WindowKind = "HOP"
	Session WindowKind = "SESSION"
	Sliding WindowKind = "SLIDING"
)
