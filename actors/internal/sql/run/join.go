package run

import (
	"context"
	"fmt"
	"sync"

	"loupe/actors/internal/memory"
	"loupe/actors/internal/scan"
	"loupe/actors/internal/serde/value"
	"loupe/actors/internal/sql/eval"
	"loupe/actors/internal/sql/plan"
)

// entryBytes is about what a map and its slices need for one entry, beside its content.
const entryBytes = 128

// partners is what a join holds of its right side. It is only read once it is loaded.
type partners struct {
	plan *plan.Join

	mu     sync.Mutex // guards the fields below, while loading
	byKey  map[string][][]value.Value
	ledger memory.Ledger
}

func newPartners(p *plan.Join, budget *memory.Budget) *partners {
	return &partners{plan: p, byKey: make(map[string][][]value.Value), ledger: memory.Ledger{Budget: budget}}
}

func (p *partners) load(ctx context.Context, q *query) error {
	return q.read(ctx, p.plan.Source, scan.Request{Narrowing: p.plan.Narrowing}, func() consumer { return &loader{partners: p, query: q} })
}

type loader struct {
	*partners
	query *query
}

func (l *loader) consume(ctx context.Context, r *eval.Record) error {
	key, ok := eval.AppendMatchKey(nil, l.plan.RightKey, r)
	if !ok {
		return nil
	}
	held := make([]value.Value, len(l.plan.Held))
	for i, e := range l.plan.Held {
		held[i] = e(r).Clone()
	}
	if !usable(r) {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.ledger.Add(ctx, entryBytes+int64(len(key))+sizeOfAll(held)); err != nil {
		return fmt.Errorf("a join holds the topic after JOIN in memory, so put the smaller one there: %w", err)
	}
	l.byKey[string(key)] = append(l.byKey[string(key)], held)
	return nil
}

func (l *loader) flush() error {
	if l.query.Live {
		return nil // its first progress says that it is following
	}
	return l.query.output.accept(context.Background(), nil)
}
