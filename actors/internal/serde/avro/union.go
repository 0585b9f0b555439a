package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
)

// How well a branch suits a value, judged by what reads back from it.
const (
	refused = iota
	converted
	sameKind
	identical
)

// union chooses a branch, since a plain value does not name one.
func (e *encoder) union(dst []byte, n *node, v value.Value, room int) ([]byte, error) {
	if v.IsNull() {
		if i := slices.IndexFunc(n.branches, func(b *node) bool { return b.kind == kindNull }); i >= 0 {
			return binary.AppendVarint(dst, int64(i)), nil
		}
		return nil, typed.Expected(n.typeName(), v)
	}
	if only := n.nullable(); only != n {
		return e.encode(binary.AppendVarint(dst, int64(slices.Index(n.branches, only))), only, v, room)
	}
	e.inUnions++
	defer func() { e.inUnions-- }()

	var best []byte
	failure, bestFit := typed.Expected(n.typeName(), v), refused
	for i, branch := range n.branches {
		if e.inUnions > 1 {
			if e.retries++; e.retries > maxRetries {
				return nil, errAmbiguous
			}
		}
		encoded, err := e.encode(binary.AppendVarint(nil, int64(i)), branch, v, room)
		switch {
		case errors.Is(err, errAmbiguous):
			return nil, err
		case err == nil:
			if fit := e.fit(n, encoded, v); fit > bestFit {
				best, bestFit = encoded, fit
			}
		case branch.kind == kindArray && v.Kind() == value.KindArray, branch.kind > kindArray && v.Kind() == value.KindObject:
			failure = err
		case branch.kind != kindNull && branch.kind < kindArray && v.Kind() < value.KindObject && branch.holds(v):
			failure = fmt.Errorf("it fits none of %s: %w", n.typeName(), err)
		}
		if bestFit == identical || bestFit != refused && e.inDefault {
			break
		}
	}
	if bestFit == refused {
		return nil, failure
	}
	return append(dst, best...), nil
}

func (e *encoder) fit(n *node, encoded []byte, v value.Value) int {
	d := e.schema.decoder(nil, encoded, 0)
	if d.decode(n, e.schema.nesting) != nil {
		return converted
	}
	given := value.FromJSON(string(v.AppendJSON(nil)))
	switch back := value.FromJSON(typed.View(d.out)); {
	case back.Kind() != given.Kind():
		return converted
	case back.Text() != given.Text():
		return sameKind
	}
	return identical
}
