package plan

import (
	"loupe/actors/internal/serde"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/sql/syntax"
)

// Result is what is known of the keys, or of the values, that a flow gives.
type Result struct {
	// Type leaves out the Window.
	Type   typed.Type
	Window serde.Window
	// From is the topic whose format the result follows: the leftmost, through every WITH.
	From Input
	// Kept is set if it is the same part of From's records, unchanged but for the Window.
	Kept bool
	// Grouped is set if it has been a group's key, and Count if it is the old syntax's bare count.
	Grouped, Count bool

	at      syntax.Span
	columns map[string]syntax.Span
}

// Where returns the place of the column that gives a field, or else of all that gives the result.
func (r Result) Where(path []string) syntax.Span {
	if len(path) > 0 {
		if at, ok := r.columns[path[0]]; ok {
			return at
		}
	}
	return r.at
}

// Results works out a flow's keys and values from the types of its topics'.
func (f *Flow) Results(typesOf func(Input) (key, value typed.Type)) (key, value Result) {
	key, value = f.From.results(typesOf)
	key.at, value.at = f.At, f.At
	if f.Into.Value != nil {
		value = Result{From: value.From, at: f.At, Type: typed.Type{Kind: typed.KindRecord, Open: true}}
	}
	if f.Into.Key != nil || f.Groups != nil && !f.ByKey {
		key = Result{From: key.From, at: f.At}
	}
	if f.Groups != nil && f.Into.Key == nil {
		key.Grouped, key.Window = true, f.Window.kind()
	}
	return key, value
}

func (in Input) results(typesOf func(Input) (key, value typed.Type)) (key, value Result) {
	if in.Flow != nil {
		return in.Flow.Results(typesOf)
	}
	keyType, valueType := typesOf(in)
	return Result{Type: keyType, From: in, Kept: true}, Result{Type: valueType, From: in, Kept: true}
}

func (w *Window) kind() serde.Window {
	switch {
	case w == nil:
		return serde.NoWindow
	case w.Session:
		return serde.SessionWindow
	}
	return serde.TimeWindow
}
