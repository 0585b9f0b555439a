package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"loupe/actors/internal/memory"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/function"
	"loupe/actors/internal/sql/plan"
	"loupe/actors/message"
)

// groups holds the running aggregates of all workers.
type groups struct {
	plan *plan.Groups
	most int64 // records; zero for any number

	mu      sync.Mutex // guards the fields below
	byKey   map[string]*group
	changed []*group // since they were last sent
	records int64
	ledger  memory.Ledger
}

type group struct {
	keys         []value.Value
	accumulators []function.Accumulator
	changed      bool
}

func newGroups(p *plan.Select, budget *memory.Budget) *groups {
	g := &groups{plan: p.Groups, most: p.GroupedRecords, byKey: make(map[string]*group), ledger: memory.Ledger{Budget: budget}}
	if len(p.Groups.Keys) == 0 {
		g.markChanged(g.begin("", nil))
	}
	return g
}

func (g *groups) begin(identity string, keys []value.Value) *group {
	begun := &group{keys: cloneAll(keys), accumulators: make([]function.Accumulator, len(g.plan.Aggregates))}
	for i, aggregate := range g.plan.Aggregates {
		begun.accumulators[i] = aggregate.New()
	}
	g.byKey[identity] = begun
	return begun
}

func (g *groups) markChanged(one *group) {
	if !one.changed {
		one.changed, g.changed = true, append(g.changed, one)
	}
}

func (g *groups) add(w *worker, r *eval.Record) error {
	w.scratch, w.values = w.scratch[:0], w.values[:0]
	for _, key := range g.plan.Keys {
		v := key(r)
		w.scratch, w.values = v.AppendIdentity(w.scratch), append(w.values, v)
	}
	for _, aggregate := range g.plan.Aggregates {
		w.values = append(w.values, aggregate.Argument(r).Clone())
	}
	if !usable(r) {
		return nil
	}
	keys, arguments := w.values[:len(g.plan.Keys)], w.values[len(g.plan.Keys):]

	g.mu.Lock()
	defer g.mu.Unlock()
	if g.records++; g.most > 0 && g.records > g.most {
		return message.OverLimit.Errorf("the query aggregates more than %d records (max.group.records)", g.most)
	}
	var grown int64
	found := g.byKey[string(w.scratch)]
	if found == nil {
		found = g.begin(string(w.scratch), keys)
		grown = int64(entryBytes*(1+len(arguments))+len(w.scratch)) + sizeOfAll(keys)
	}
	for i, argument := range arguments {
		grown += found.accumulators[i].Add(argument)
	}
	g.markChanged(found)
	if err := g.ledger.Add(w.ctx, grown); err != nil {
		return fmt.Errorf("with %d groups so far, %w", len(g.byKey), err)
	}
	return nil
}

// sendGroups sends the groups that have changed, in order of key.
func (q *query) sendGroups(ctx context.Context) error {
	g := q.groups
	g.mu.Lock()
	defer g.mu.Unlock()
	changed := g.changed
	g.changed = nil
	slices.SortFunc(changed, func(a, b *group) int { return slices.CompareFunc(a.keys, b.keys, value.Order) })
	w := &worker{query: q, ctx: ctx}
	r := &eval.Record{Topic: q.plan.From.Topic.Text, Stored: eval.Stored{Partition: -1, Offset: -1, Timestamp: time.Now().UnixMilli()}}
	for _, one := range changed {
		one.changed = false
		slots := slices.Clone(one.keys)
		for _, accumulator := range one.accumulators {
			slots = append(slots, accumulator.Result())
		}
		if r.With(slots); g.plan.Having(r) {
			if err := w.project(r); err != nil {
				return err
			}
		}
		if err := cmp.Or(r.Err(), ctx.Err()); err != nil {
			return err
		}
	}
	return w.flush()
}
