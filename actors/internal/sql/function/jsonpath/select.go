// Package jsonpath runs JSONPath queries (RFC 9535) over values.
//
// github.com/theory/jsonpath works on Go maps, so it gives an object's fields in random order. It also
// compares numbers as floats, and cannot be stopped part of the way. The tests use it as their reference.
package jsonpath

import (
	"slices"

	"loupe/actors/internal/serde/value"
)

// Path is a compiled query. It is safe for concurrent use.
type Path struct{ query query }

// Select returns the matches in the document's order. It gives up, with false, once it has looked through
// budget bytes; a path such as $..*..*..* looks at the same ones many times.
func (p *Path) Select(root value.Value, budget int64) (found []value.Value, ok bool) {
	w := &walk{root: root, budget: budget}
	found = p.query.run(w, root)
	return found, w.budget >= 0
}

type walk struct {
	root   value.Value
	budget int64
}

// spend charges for looking at node, and reports whether the walk may go on.
func (w *walk) spend(node value.Value) bool {
	w.budget -= node.Size()
	return w.budget >= 0
}

// children returns an array's elements or an object's values.
func (w *walk) children(node value.Value) []value.Value {
	var children []value.Value
	if !w.spend(node) {
		return nil
	}
	for element := range node.Elements() {
		if children = append(children, element); !w.spend(value.Null()) {
			return nil
		}
	}
	for _, field := range node.Fields() {
		if children = append(children, field); !w.spend(value.Null()) {
			return nil
		}
	}
	return children
}

type query struct {
	fromRoot bool
	singular bool // it has only names and indexes, so at most one match
	segments []selector
}

func (q query) run(w *walk, current value.Value) []value.Value {
	if q.fromRoot {
		current = w.root
	}
	nodes := []value.Value{current}
	for _, segment := range q.segments {
		var next []value.Value
		for _, node := range nodes {
			next = segment(w, node, next)
		}
		if nodes = next; len(nodes) == 0 {
			break
		}
	}
	return nodes
}

// selector appends what it selects from node.
type selector func(w *walk, node value.Value, found []value.Value) []value.Value

func union(selectors []selector) selector {
	return func(w *walk, node value.Value, found []value.Value) []value.Value {
		for i := 0; i < len(selectors) && w.budget >= 0; i++ {
			found = selectors[i](w, node, found)
		}
		return found
	}
}

func descendants(s selector) selector {
	var descend selector
	descend = func(w *walk, node value.Value, found []value.Value) []value.Value {
		found = s(w, node, found)
		for _, child := range w.children(node) {
			if child.Kind() == value.KindObject || child.Kind() == value.KindArray {
				found = descend(w, child, found)
			}
		}
		return found
	}
	return descend
}

func wildcard(w *walk, node value.Value, found []value.Value) []value.Value {
	return append(found, w.children(node)...)
}

func named(name string) selector {
	prepared := value.NewName(name)
	return func(w *walk, node value.Value, found []value.Value) []value.Value {
		if !w.spend(node) {
			return found
		}
		if field := node.Field(prepared); field.Kind() != value.KindMissing {
			return append(found, field)
		}
		return found
	}
}

func indexed(i int64) selector {
	if i == -1 {
		return sliced(&i, nil, 1)
	}
	return sliced(&i, new(i+1), 1)
}

// sliced selects as Python does. A nil bound is left out.
func sliced(start, end *int64, step int64) selector {
	return func(w *walk, node value.Value, found []value.Value) []value.Value {
		if !w.spend(value.Null()) || node.Kind() != value.KindArray || step == 0 {
			return found
		}
		elements := w.children(node)
		n := int64(len(elements))
		if step < 0 {
			slices.Reverse(elements)
		}
		// place says where a bound falls in elements, which are now in the order of the walk.
		place := func(bound *int64, otherwise int64) int64 {
			if bound == nil {
				return otherwise
			}
			i := *bound
			if i < 0 {
				i += n
			}
			if step < 0 {
				i = n - 1 - i
			}
			return min(max(i, 0), n)
		}
		for i, stop := place(start, 0), place(end, n); i < stop; i += max(step, -step) {
			found = append(found, elements[i])
		}
		return found
	}
}

func filtered(holds condition) selector {
	return func(w *walk, node value.Value, found []value.Value) []value.Value {
		for _, child := range w.children(node) {
			if w.budget >= 0 && holds(w, child) {
				found = append(found, child)
			}
		}
		return found
	}
}
