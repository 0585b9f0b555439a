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

// shown is the type that a later SELECT sees.
func (r Result) shown() typed.Type { return r.Window.TypeOf(r.Type) }

type results struct{ key, value Result }

// typer works out each flow once, however many others read it.
type typer struct {
	typesOf func(Input) (key, value typed.Type)
	known   map[*Flow]results
}

// Results works out a flow's keys and values from the types of its topics'.
func (f *Flow) Results(typesOf func(Input) (key, value typed.Type)) (key, value Result) {
	found := (&typer{typesOf: typesOf, known: make(map[*Flow]results)}).flow(f)
	return found.key, found.value
}

func (t *typer) input(in Input) results {
	if in.Flow != nil {
		return t.flow(in.Flow)
	}
	key, value := t.typesOf(in)
	return results{Result{Type: key, From: in, Kept: true}, Result{Type: value, From: in, Kept: true}}
}

func (t *typer) flow(f *Flow) results {
	if found, ok := t.known[f]; ok {
		return found
	}
	row := &rowTypes{binder: f.binder, items: f.query.Items, elements: make(map[string]typed.Type)}
	for side, in := range f.inputs() {
		row.sides[side] = t.input(*in)
	}
	found := row.sides[left]
	row.orRightKey = f.Join != nil && f.Join.KeepsRight
	for _, l := range row.flow.laterals {
		row.elements[l.Name.Text] = row.typeOf(l.Array).Element().Bounded()
	}
	found.key.at, found.value.at, found.key.columns, found.value.columns = f.At, f.At, nil, nil
	if f.Into.Value != nil {
		found.value = row.result(found.value.From, f.columns, "_value")
		found.value.Count = f.Old && len(f.columns) == 1 && isCountOfRows(f.columns[0].item) && found.value.Type.IsWhole()
	}
	if f.Into.Key != nil {
		found.key = row.result(found.key.From, f.columns, "_key")
	} else if f.Groups != nil {
		found.key = row.groupsKey(f, found.key)
	}
	t.known[f] = found
	return found
}

// groupsKey returns the usual key: the groups' keys, and their window.
func (r *rowTypes) groupsKey(f *Flow, read Result) Result {
	key := Result{From: read.From, Window: f.Window.kind(), Grouped: true, at: f.At, columns: make(map[string]syntax.Span)}
	switch keys := r.groups.keys; len(keys) {
	case 0:
		key.Type = typed.Of(typed.KindNull)
	case 1:
		key.Type, key.at = r.typeOf(keys[0]), keys[0].Where()
		key.Kept = f.ByKey && read.Kept && read.Window == serde.NoWindow
	default:
		key.Type = typed.Of(typed.KindRecord)
		for i, name := range f.Groups.Names {
			key.Type.Members = append(key.Type.Members, typed.Member{Name: name, Type: r.typeOf(keys[i])})
			key.columns[name] = keys[i].Where()
		}
	}
	key.Type = key.Type.Bounded()
	return key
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
