package join

import (
	"encoding/binary"

	"loupe/actors/internal/stream/state"
)

// The kinds of stored record of tables. Each goes on with the row's key.
const (
	kindTable      = 't'
	kindLeftTable  = 'a'
	kindRightTable = 'b'
)

// Table holds the last row of each key. A row that it returns lasts until its next call.
type Table struct {
	space           state.Space
	kind            byte
	key, read, data []byte
}

// NewTable goes on from what the space holds.
func NewTable(space state.Space) *Table { return &Table{space: space, kind: kindTable} }

// Get returns the row of a key.
func (t *Table) Get(key []byte) (Row, error) {
	t.key = append(t.space.AppendKey(t.key[:0], t.kind), key...)
	stored, err := t.space.Get(t.key)
	if stored == nil || err != nil {
		return Row{}, err
	}
	t.read = append(t.read[:0], stored...)
	r := state.Read(t.read)
	millis := r.Int()
	if r.Err != nil {
		return Row{}, t.space.Damaged()
	}
	return Row{Data: r.Rest, Time: millis, Present: true}, nil
}

// Set replaces the row of a key, or deletes it if row is not Present. The last call wins, whatever its time.
func (t *Table) Set(key []byte, row Row) (old Row, err error) {
	t.data = append(binary.AppendVarint(append(t.data[:0], state.Version), row.Time), row.Data...)
	switch old, err = t.Get(key); {
	case err != nil:
	case row.Present:
		err = t.space.Save("one row of a table", t.key, t.data)
	case old.Present:
		err = t.space.Delete(t.key)
	}
	return old, err
}

// Tables joins two tables by their keys.
type Tables struct {
	config Config
	sides  [2]Table
}

// NewTables goes on from what the space holds.
func NewTables(space state.Space, c Config) *Tables {
	return &Tables{c, [2]Table{{space: space, kind: kindLeftTable}, {space: space, kind: kindRightTable}}}
}

// Set changes one side as Table.Set does, and returns the key's result before and after.
// They last until the next call. after has its Time even if it is not Present.
func (t *Tables) Set(side Side, key []byte, row Row) (before, after Pair, err error) {
	other, err := t.sides[side.other()].Get(key)
	if err != nil {
		return before, after, err
	}
	if after, err = t.result(pairOf(side, row, other)); err != nil {
		return before, after, err
	}
	old, err := t.sides[side].Set(key, row)
	if err == nil {
		before, err = t.result(pairOf(side, old, other))
	}
	return before, after, err
}

// result drops the rows that the join does not keep. A key has one result, so if a full join's
// rows are no pair, the left one stands.
func (t *Tables) result(p Pair) (Pair, error) {
	if p.Left.Present && p.Right.Present {
		if paired, err := t.config.confirms(p); paired || err != nil {
			return p, err
		}
	}
	switch {
	case p.Left.Present && t.config.KeepsLeft:
		return Pair{Left: p.Left, Time: p.Time}, nil
	case p.Right.Present && t.config.KeepsRight:
		return Pair{Right: p.Right, Time: p.Time}, nil
	}
	return Pair{Time: p.Time}, nil
}
