package plan

import (
	"fmt"
	"slices"
	"strings"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/sql/syntax"
)

// Origin is a field of a source topic from which a value derives.
type Origin struct {
	Topic string
	Part  mask.Part
	Path  []string // empty for the whole part; it leaves out the indexes of arrays
	// Unchanged is set if the value is that field, or an element of it, as it was read.
	// It is then the only origin.
	Unchanged bool
	// Opened is set if the value may be something from inside the field. See [eval.Operand].
	Opened bool
}

// Origins says what a field of the input's records derives from. An empty path is the whole part.
func (in *Input) Origins(part mask.Part, path ...string) []Origin {
	return new(tracer).ofInput(in, part, path)
}

// mostTraced is where a tracer stops telling fields apart, since a chain of WITHs can multiply them.
const mostTraced = 200_000

// tracer follows values back through a script. It changes nothing in a plan but what fill does.
type tracer struct{ traced int }

// fill gives origins to what the flow keeps in its state.
func (t *tracer) fill(f *Flow) {
	for _, steps := range f.binder.heldPaths {
		f.Join.HeldOrigins = append(f.Join.HeldOrigins, t.ofPath(f, spelling{right, steps}, nil))
	}
	if g := f.binder.groups; g != nil {
		g.KeyOrigins = bindAll(g.keys, func(key syntax.Expr) []Origin { return t.ofExpr(f, key, nil) })
		for i, call := range g.calls {
			g.Aggregates[i].Origins = t.ofExpr(f, call.Arguments[0], nil)
		}
	}
}

func (t *tracer) ofInput(in *Input, part mask.Part, path []string) []Origin {
	f := in.Flow
	if f == nil {
		return []Origin{{Topic: in.Topic.Text, Part: part, Path: slices.Clone(path), Unchanged: true}}
	} else if t.traced > mostTraced {
		return f.everything
	}
	t.traced += 1 + len(f.columns) + len(path)
	columns := slices.DeleteFunc(slices.Clone(f.columns), func(c column) bool {
		name, _ := f.binder.partOf(c.path)
		return maskedParts[name] != part
	})
	switch {
	case len(columns) > 0:
		return t.ofColumns(f, columns, path)
	case f.Groups != nil && part == mask.Key:
		return t.ofGroupKey(f, path)
	case f.Groups != nil:
		return nil
	case f.Join != nil && f.Join.KeepsRight && part == mask.Key:
		return t.mixed(t.ofInput(&f.From, part, path), t.ofInput(&f.Join.With, part, path))
	}
	return t.ofInput(&f.From, part, path)
}

// everything lists whatever a flow might read.
func everything(f *Flow) (origins []Origin) {
	for _, source := range (&Processor{Outputs: []Output{{From: f}}}).Sources() {
		for _, part := range []mask.Part{mask.Key, mask.Value, mask.Headers} {
			origins = append(origins, Origin{Topic: source.Topic.Text, Part: part, Opened: true})
		}
	}
	return origins
}

func (t *tracer) ofGroupKey(f *Flow, path []string) []Origin {
	keys := f.binder.groups.keys
	if f.Window == nil && len(keys) == 1 {
		return t.ofExpr(f, keys[0], path)
	} else if f.Window == nil && len(path) > 0 && slices.Contains(f.Groups.Names, path[0]) {
		return t.ofExpr(f, keys[slices.Index(f.Groups.Names, path[0])], path[1:])
	}
	return t.mixed(f.Groups.KeyOrigins...)
}

// ofColumns finds a path in the columns of one part.
func (t *tracer) ofColumns(f *Flow, columns []column, path []string) []Origin {
	var named, spread [][]Origin
	whole := true // the path leads to one column, or into it
	for _, c := range columns {
		if c.Spread {
			spread = append(spread, t.ofSpread(f, c, path))
			whole = whole && (len(path) > 0 || len(columns) == 1)
			continue
		}
		place := []string{c.Name}
		if c.path != nil {
			_, inside := f.binder.partOf(c.path)
			place = textsOf(inside)
		} else if len(path) > 0 && path[0] == c.written {
			place[0] = c.written
		}
		if shared := min(len(place), len(path)); slices.Equal(place[:shared], path[:shared]) {
			named, whole = append(named, t.ofExpr(f, c.item, path[shared:])), whole && shared == len(place)
		}
	}
	if len(path) == 0 || named == nil { // a column hides a spread field of its name
		named = append(named, spread...)
	}
	if t.traced > mostTraced {
		return f.everything
	} else if len(named) == 1 && whole {
		return named[0]
	}
	return t.mixed(named...)
}

// ofSpread allows for the names that a projection gives to a twin, and to what is not an object.
func (t *tracer) ofSpread(f *Flow, c column, path []string) []Origin {
	origins := t.ofPath(f, c.spread, path)
	if len(path) == 0 {
		return origins
	} else if path[0] == c.Name {
		return t.mixed(origins, t.ofPath(f, c.spread, path[1:]))
	} else if name, ok := strings.CutPrefix(path[0], c.Qualifier+"."); ok {
		return t.mixed(origins, t.ofPath(f, c.spread, append([]string{name}, path[1:]...)))
	}
	return origins
}

// ofExpr traces the field at path inside what e gives.
func (t *tracer) ofExpr(f *Flow, e syntax.Expr, path []string) []Origin {
	if t.traced++; t.traced > mostTraced {
		return f.everything
	}
	parts := bindAll(syntax.Parts(e), func(part syntax.Expr) []Origin { return t.ofExpr(f, part, nil) })
	switch e := e.(type) {
	case *syntax.Path:
		field := t.ofPath(f, f.binder.spelt[&e.Steps[0]], path)
		if len(slices.Concat(parts...)) == 0 {
			return field
		}
		parts = append(parts, field)
	case *syntax.Call:
		if _, ok := function.HeaderReader(e.Function.Text); ok {
			var name []string
			if literal, ok := e.Arguments[0].(*syntax.Literal); ok {
				name = []string{literal.Value.Text()}
			}
			parts = append(parts, t.ofInput(&f.From, mask.Headers, name))
		}
	}
	origins := t.mixed(parts...)
	for i := range origins {
		origins[i].Opened = origins[i].Opened || opens(e)
	}
	return origins
}

func (t *tracer) ofPath(f *Flow, at spelling, more []string) []Origin {
	names := slices.Concat(namesIn(at.steps), more)
	part, isContent := maskedParts[names[0]]
	switch {
	case names[0] == lateralPart:
		return t.ofExpr(f, f.binder.flow.lateral(names[1]).Array, names[2:])
	case !isContent:
		return nil
	case at.side == eitherSide, at.side == left && part == mask.Key && f.Join != nil && f.Join.KeepsRight:
		return t.mixed(t.ofInput(&f.From, part, names[1:]), t.ofInput(&f.Join.With, part, names[1:]))
	}
	return t.ofInput(f.inputs()[at.side], part, names[1:])
}

// mixed gives the origins of a value that is made from others.
func (t *tracer) mixed(lists ...[]Origin) (origins []Origin) {
	seen := make(map[string]bool)
	for _, origin := range slices.Concat(lists...) {
		t.traced += 1 + len(origin.Path)
		if key := fmt.Sprintf("%q %v %q %t", origin.Topic, origin.Part, origin.Path, origin.Opened); !seen[key] {
			origin.Unchanged = false
			seen[key], origins = true, append(origins, origin)
		}
	}
	return origins
}

func textsOf(names []syntax.Name) []string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = name.Text
	}
	return texts
}
