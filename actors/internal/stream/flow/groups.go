package flow

import (
	"bytes"
	"encoding/binary"
	"errors"

	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream/join"
	"loupe/actors/internal/stream/state"
)

var errNoTimestamp = errors.New("it has no timestamp by which to find its window")

// A parcel for a group holds changes: one of these, the policies' tag, the keys and the arguments.
const (
	changeAdd     = 0
	changeRetract = 1
)

// grouper sends rows to their groups. It is the half of GROUP BY before the shuffle.
type grouper struct {
	*step
	veils  *veils
	outlet *outlet
	rows   *join.Table // what each row of a table gave: its group's identity, and its change

	identity, values, change, rowKey, stored, both []byte
}

func (s *step) attachGroups() error {
	t := s.task
	g := &grouper{step: s, veils: t.newVeils(groupVeils(s.Groups)...)}
	results := &results{step: s, veils: g.veils}
	if s.grouper, g.outlet = g, t.newOutlet(s.groupMove, results.apply); s.From.Table && t.runs(s.rows.site) {
		g.rows = join.NewTable(state.In(t.Store, s.Node, partRows))
	}
	if !t.runs(s.out.site) {
		return nil
	}
	return results.open()
}

func (g *grouper) add(r *eval.Record, at int64) error {
	t, keyless := g.task, false
	g.identity, g.values = g.identity[:0], g.values[:0]
	for _, key := range g.Groups.Keys {
		v := key(r)
		if g.values, keyless = v.AppendStored(g.values), v.IsNull() && len(g.Groups.Keys) == 1; g.groupMove != nil {
			g.identity = v.AppendIdentity(g.identity)
		}
	}
	for _, a := range g.Groups.Aggregates {
		g.values = a.Argument(r).AppendStored(g.values)
	}
	g.change = append(binary.AppendVarint(append(g.change[:0], changeAdd), g.veils.tagOf(r)), g.values...)
	if g.groupMove == nil {
		if err := t.trustKey(r); err != nil {
			return err
		}
	}
	switch {
	case spoilt(r) || g.Window != nil && !state.ValidTime(at):
		return t.reject(r, errNoTimestamp)
	case len(g.identity)+len(g.change) > largestRow:
		return t.reject(r, errTooLarge)
	case keyless:
		if t.Tally.Keyless++; g.rows != nil {
			return g.replace(r, nil, at)
		}
		return nil
	case g.rows != nil:
		return g.replace(r, g.change, at)
	}
	return g.outlet.post(g.identity, parcel{kind: parcelRow, time: at, data: g.change})
}

// replace retracts what the table's row of r's key gave before, and adds change unless it is nil.
func (g *grouper) replace(r *eval.Record, change []byte, at int64) error {
	t := g.task
	if g.rowKey = eval.Key(r).AppendIdentity(g.rowKey[:0]); spoilt(r) {
		return t.reject(r, nil)
	} else if err := t.trustKey(r); err != nil {
		return err
	}
	g.stored, t.touched = append(appendBytes(g.stored[:0], g.identity), change...), true
	old, err := g.rows.Set(g.rowKey, join.Row{Data: g.stored, Time: at, Present: change != nil})
	if err != nil {
		return err
	} else if old.Present {
		stored := value.Reader{Rest: old.Data}
		identity := readBytes(&stored)
		if !stored.Require(len(stored.Rest) > 0) {
			return errDamaged
		}
		// Within one group they travel as one, so that no commit shows the row missing.
		if g.both = append(append(g.both[:0], changeRetract), stored.Rest[1:]...); bytes.Equal(identity, g.identity) {
			g.both, change = append(g.both, change...), nil
		}
		err = g.outlet.post(identity, parcel{kind: parcelRow, time: at, data: g.both})
	}
	if change == nil || err != nil {
		return err
	}
	return g.outlet.post(g.identity, parcel{kind: parcelRow, time: at, data: change})
}
