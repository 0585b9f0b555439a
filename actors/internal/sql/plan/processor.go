package plan

import (
	"time"

	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
)

// Processor is a script that runs for ever.
type Processor struct {
	Outputs        []Output
	CommitInterval time.Duration
	FromLatest     bool // streams start at their end; tables always start at their beginning
	OnError        ErrorPolicy
	DeadLetters    *Target // set with DeadLetter
	Notes          []Note
}

// ErrorPolicy says what becomes of a record that cannot be processed.
type ErrorPolicy uint8

// The policies.
const (
	Fail ErrorPolicy = iota
	Continue
	DeadLetter
)

// Target is a topic that a processor writes.
type Target struct {
	Topic  syntax.Name
	Create *Create // nil unless it may be created; its Key and Value are empty
}

// Output is one INSERT.
type Output struct {
	Target
	Key, Value Storage
	From       *Flow
}

// Storage is what STORE AS and SET say of a target's keys, or of its values.
type Storage struct {
	At                syntax.Span
	Format            serde.Format // Detect if nothing is said
	Record, Namespace string       // of an Avro schema; empty for the defaults
}

// Flow is one SELECT of a processor. Its steps run in the order of its fields.
type Flow struct {
	At syntax.Span
	// Node numbers the script's flows from 0, in the order of the text. It is part of stored keys.
	Node int
	// Old is set for the syntax of Lenses up to 3.x, in which a lone COUNT(*) is a bare LONG.
	Old  bool
	From Input
	Join *FlowJoin // nil if absent, as are the others
	// Laterals each give an array, and a row for each element. The elements follow the join's slots.
	Laterals  []eval.Expr
	EventTime eval.Expr
	Filter    eval.Test
	// With Groups, Into sees a group's slots and no record. Into.Key is then nil for the usual
	// key, which is made of the group's keys and its window.
	Groups *Groups
	// ByKey is set if the only group key is the key of the record at hand.
	ByKey  bool
	Window *Window
	Into   *Destination

	// The text with its names resolved, for what is worked out from a plan later.
	binder     *binder // its groups, if any, hold the keys and the aggregates as written
	query      *syntax.Select
	columns    []column   // their paths say where they go, as partOf reads them
	pairs      []equality // by which a join finds partners
	everything []Origin   // for a value that is too costly to trace
}

// Input is a topic or, if Flow is set, the result of a WITH. Several inputs may share one flow.
type Input struct {
	Topic syntax.Name
	Flow  *Flow
	Table bool // each record replaces the last of its key, and a null value deletes it
	// KeyFormat and ValueFormat beat the declared ones, unless they are Detect.
	KeyFormat, ValueFormat serde.Format
}

// FlowJoin pairs the flow's input, which is the left side, with another.
// A row is the left record, with Held as its first slots. Without a left record, its key is the
// right one's and its value null. Without a right one, those slots are missing.
type FlowJoin struct {
	At                    syntax.Span
	With                  Input
	KeepsLeft, KeepsRight bool // a record of that side gives a row even without a partner
	// LeftKey and RightKey are evaluated on a record of their side, and have one match key in a pair.
	// That of a table reads only its key.
	LeftKey, RightKey eval.Expr
	// LeftByKey and RightByKey are set if that expression is the side's whole key.
	LeftByKey, RightByKey bool
	Held                  []eval.Expr // evaluated on a record of the right side
	HeldOrigins           [][]Origin  // for each of Held
	On                    eval.Test   // all of ON, on a row
	// Within is how far apart in time the records of two streams may be. It is zero with a table.
	Within, Grace time.Duration
}

// Window cuts a group's records by time. Its start and end follow the aggregates in a group's slots.
type Window struct {
	Session bool
	// Size is a session's gap. A tumbling window advances by its size.
	Size, Advance, Grace time.Duration
}

// IsTable reports whether the flow's result is a table.
func (f *Flow) IsTable() bool {
	return f.Groups != nil || f.From.Table && (f.Join == nil || f.Join.With.Table)
}

// HasHaving reports whether the flow's HAVING may leave a group out.
func (f *Flow) HasHaving() bool { return f.query.Having != nil }

// Targets lists that of each INSERT, in order, and then that of the dead letters, if any.
func (p *Processor) Targets() (targets []Target) {
	for _, output := range p.Outputs {
		targets = append(targets, output.Target)
	}
	if p.DeadLetters != nil {
		targets = append(targets, *p.DeadLetters)
	}
	return targets
}
