// Package plan checks a statement and resolves its names, without any I/O. Start with [Compile].
package plan

import (
	"loupe/actors/internal/serde"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/syntax"
	"loupe/actors/message"
)

// Plan is a query that is ready to run. It never changes, so goroutines may share it.
type Plan struct {
	Topic      string
	Filter     eval.Expr
	Narrowing  Narrowing
	Key        eval.Expr // the key that goes with each row
	Projection eval.Projection
	Limit      *syntax.Limit // nil if the statement has none
}

// Topics lists the topics that the query reads.
func (p *Plan) Topics() []string { return []string{p.Topic} }

// Compile plans one statement. An error is a *message.SQLError.
func Compile(text string, limits message.QueryLimits) (*Plan, error) {
	if int64(len(text)) > limits.TextBytes {
		start := message.Position{Line: 1, Column: 1}
		return nil, syntax.Span{From: start, To: start}.Errorf("the statement is longer than %d bytes (limits.sqlText)", limits.TextBytes)
	}
	statement, err := syntax.Parse(text, limits.Nesting)
	if err != nil {
		return nil, err
	}
	b := &binder{
		qualifier: statement.From.Topic.Text,
		key:       serde.Decoder{Nesting: limits.Nesting},
		value:     serde.Decoder{Nesting: limits.Nesting},
	}
	if alias := statement.From.Alias; alias != nil {
		b.qualifier = alias.Text
	}
	// The formats come first, because every field is bound to its decoder.
	conditions := b.takeFormats(conjuncts(statement.Where))
	p := &Plan{
		Topic:      statement.From.Topic.Text,
		Projection: eval.Projection{Columns: b.columns(statement.Items), MaxBytes: limits.BatchBytes},
		Filter:     eval.And(bindAll(conditions, b.condition)...),
		Narrowing:  b.narrowAll(conditions),
		Key:        eval.Key(b.key),
		Limit:      statement.Limit,
	}
	if b.err != nil {
		return nil, b.err
	}
	return p, nil
}

// binder turns syntax into evaluators. It keeps the first error and carries on, and what it
// returns after one is thrown away.
type binder struct {
	qualifier  string // the alias, or else the topic, which may stand before a path
	key, value serde.Decoder
	// readsRecord is set by binding any field but the partition.
	readsRecord bool
	err         error
}

func (b *binder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// conjuncts lists the conditions that must all hold for e to hold. e may be nil.
func conjuncts(e syntax.Expr) []syntax.Expr {
	if e == nil {
		return nil
	}
	and, ok := e.(*syntax.Logical)
	if !ok || and.Operator != "AND" {
		return []syntax.Expr{e}
	}
	var all []syntax.Expr
	for _, operand := range and.Operands {
		all = append(all, conjuncts(operand)...)
	}
	return all
}
