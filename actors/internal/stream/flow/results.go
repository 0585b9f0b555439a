package flow

import (
	"encoding/binary"
	"strconv"
	"strings"

	"loupe/actors/internal/mask"
	"loupe/actors/internal/serde/typed"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/stream/aggregate"
	"loupe/actors/internal/stream/state"
)

// mixedTags stands for groups that were made under several sets of policies. It leaves room for tagOpened.
const mixedTags = -2

// results keeps the groups and emits them. It is the half of GROUP BY after the shuffle.
type results struct {
	*step
	veils      *veils
	aggregator *aggregate.Aggregator
	tagKey     []byte
	tag        int64 // of the policies under which all rows were read
	tagged     bool

	values []value.Value
	record eval.Record
	result *aggregate.Result
	key    []byte
}

func (g *results) open() (err error) {
	t := g.task
	config := aggregate.Config{Keys: len(g.Groups.Keys), Table: g.From.Table, Previous: g.HasHaving()}
	for _, a := range g.Groups.Aggregates {
		config.Aggregates = append(config.Aggregates, a.New)
	}
	if g.Window != nil {
		config.Window = aggregate.Window(*g.Window)
	}
	if g.aggregator, err = aggregate.Open(state.In(t.Store, g.Node, partGroups), config); err != nil {
		return err
	}
	if g.into.Key == nil {
		g.into.Key = g.usualKey
	}
	t.aggregators, t.flushes = append(t.aggregators, g.aggregator), append(t.flushes, func() error { return g.aggregator.Flush(g.emitResult) })
	g.tagKey = state.In(t.Store, g.Node, partFlow).AppendKey(nil, 'p')
	stored, err := t.Store.Get(g.tagKey)
	if g.tagged = stored != nil; g.tagged {
		r := state.Read(stored)
		g.tag = r.Int()
	}
	return err
}

func (g *results) apply(p *parcel) (err error) {
	keys, width := len(g.Groups.Keys), len(g.Groups.Keys)+len(g.Groups.Aggregates)
	for r := (value.Reader{Rest: p.data}); len(r.Rest) > 0 && err == nil; {
		kind := r.Rest[0]
		r.Rest, g.values = r.Rest[1:], g.values[:0]
		tag := r.Int()
		for range width {
			g.values = append(g.values, r.Value())
		}
		if !r.Require(kind == changeAdd || kind == changeRetract && g.From.Table) {
			return errDamaged
		} else if err := g.noteTag(tag); err != nil {
			return err
		}
		var late bool
		if kind == changeRetract {
			err = g.aggregator.Retract(g.values[:keys], g.values[keys:], p.time)
		} else if late, err = g.aggregator.Add(g.values[:keys], g.values[keys:], p.time); late {
			g.task.Tally.Late++
		}
	}
	return err
}

func (g *results) noteTag(tag int64) error {
	if g.tagged {
		if (tag^g.tag)&^tagOpened != 0 {
			tag = mixedTags | tag&tagOpened
		}
		if tag |= g.tag & tagOpened; tag == g.tag {
			return nil
		}
	}
	g.tag, g.tagged = tag, true
	return g.task.Store.Put(g.tagKey, binary.AppendVarint([]byte{state.Version}, tag))
}

// emitResult sends a tombstone only for a group that was sent before.
func (g *results) emitResult(result *aggregate.Result) error {
	r, into := &g.record, &g.into
	g.result, g.task.result = result, result
	defer func() { g.task.result = nil }()
	r.Partition, r.Offset, r.Timestamp = g.task.Partition, -1, result.Time
	r.Next()
	if r.Opened = wasOpened(g.tag); !g.veils.isCurrent(g.tag) && g.maySplit(result.Keys) {
		return g.task.stop("%v; create the processor again", g.splitGroups())
	} else if result.Gone || !g.shows(result.Values) {
		if into = &g.deletion; !spoilt(r) && (!result.Existed || !g.shows(result.Previous)) {
			return nil
		}
	}
	return g.emit(r, into, result.Time)
}

// maySplit is for what checkKeys cannot see: a policy on a field inside a key, or inside what it was taken from.
func (g *results) maySplit(keys []value.Value) bool {
	for i, key := range keys {
		v, opened := g.veils.all[i], wasOpened(g.tag)
		if v.doubtful && opened || mask.MayHoldFields(key) && v.mode == mask.None && strings.Contains(v.cover(key, opened).Text(), mask.Hidden) {
			return true
		}
	}
	return false
}

// shows gives the record a group's slots, and tries HAVING.
func (g *results) shows(aggregates []value.Value) bool {
	g.values = append(append(g.values[:0], g.result.Keys...), aggregates...)
	for len(g.values) < len(g.Groups.Keys)+len(g.Groups.Aggregates) {
		g.values = append(g.values, value.Value{})
	}
	for i := len(g.Groups.Keys); i < len(g.values); i++ { // the keys are masked as they always were
		g.values[i] = g.veils.cover(g.tag, i, g.values[i])
	}
	if g.Window != nil {
		g.values = append(g.values, value.Timestamp(g.result.Start), value.Timestamp(g.result.End))
	}
	g.record.With(g.values)
	return !g.HasHaving() || g.Groups.Having(&g.record)
}

// usualKey is one group key, or an object of several, in the form in which a reader shows its window.
func (g *results) usualKey(*eval.Record) value.Value {
	keys := g.values[:len(g.Groups.Keys)]
	if g.key = g.key[:0]; g.Window != nil {
		g.key = append(g.key, `{"value":`...)
	}
	switch {
	case len(keys) == 1 && g.Window == nil:
		return keys[0]
	case len(keys) == 1:
		g.key = keys[0].AppendJSON(g.key)
	case len(keys) == 0:
		g.key = append(g.key, "null"...)
	default:
		g.key = append(g.key, '{')
		for i, key := range keys {
			g.key = value.AppendField(g.key, g.Groups.Names[i], key)
		}
		g.key = append(g.key, '}')
	}
	if g.Window != nil {
		if g.key = strconv.AppendInt(append(g.key, `,"window":{"start":`...), g.result.Start, 10); g.Window.Session {
			g.key = strconv.AppendInt(append(g.key, `,"end":`...), g.result.End, 10)
		}
		g.key = append(g.key, "}}"...)
	}
	return typed.FromJSON(typed.View(g.key))
}
