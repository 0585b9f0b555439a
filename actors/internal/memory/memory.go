// Package memory shares a fixed number of bytes among the running queries. It only counts:
// a query says what it is about to hold, and waits or is refused.
package memory

import (
	"context"
	"math"
	"slices"
	"sync"

	"loupe/actors/message"
)

// Pool is the memory of all queries.
//
// If queries took it as they came, many large ones would each hold a part and none could end. So
// the one that holds most may always grow, and the others wait once they hold half between them.
// What is left after the largest is for garbage, which nobody can count.
type Pool struct {
	total, each int64

	mu      sync.Mutex // guards the fields below, and those of every Budget
	held    int64
	budgets map[*Budget]struct{}
	changed chan struct{} // closed and replaced when a waiter should look again
}

// NewPool returns a pool of total bytes, of which one query may hold each.
func NewPool(total, each int64) *Pool {
	return &Pool{total: total, each: each, budgets: make(map[*Budget]struct{}), changed: make(chan struct{})}
}

// Budget is one query's share of a pool. It is safe for concurrent use. A nil Budget has no limit.
type Budget struct {
	pool    *Pool
	held    int64
	wanted  []int64 // by each call that is waiting
	endless bool
	closed  bool
}

// Open starts a budget, which must be closed.
func (p *Pool) Open() *Budget {
	p.mu.Lock()
	defer p.mu.Unlock()
	b := &Budget{pool: p}
	p.budgets[b] = struct{}{}
	return b
}

// Close gives back all that the budget holds.
func (b *Budget) Close() {
	p := b.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	b.add(-b.held)
	b.closed = true
	delete(p.budgets, b)
}

// Limit returns the most that the budget may hold.
func (b *Budget) Limit() int64 {
	if b == nil {
		return math.MaxInt64
	}
	return b.pool.each
}

// MarkEndless says that nobody should wait for the budget to close, as when its query follows a topic.
func (b *Budget) MarkEndless() {
	if b != nil {
		b.pool.mu.Lock()
		defer b.pool.mu.Unlock()
		b.endless = true
		b.pool.wake()
	}
}

// Grow holds n more bytes, or gives some back if n is negative. While there is no room it waits,
// unless no query is going to make any.
func (b *Budget) Grow(ctx context.Context, n int64) error {
	if b == nil || n == 0 {
		return nil
	}
	p := b.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	b.wanted = append(b.wanted, n)
	defer func() { i := slices.Index(b.wanted, n); b.wanted = slices.Delete(b.wanted, i, i+1) }()
	for {
		switch largest := p.largest(); {
		case b.held+n > p.each:
			return message.OverLimit.Errorf("the query needs more than %d bytes of memory (limits.queryMemory)", p.each)
		case n < 0 || b.hasRoom(n, largest):
			b.add(n)
			return nil
		case !p.isStuck(largest):
		case p.held+n <= p.total:
			b.add(n)
			return nil
		case b.held > 0 || p.held == 0:
			return message.OverLimit.Errorf("the running queries together need more than %d bytes of memory (limits.totalQueryMemory)", p.total)
		}
		changed := p.changed
		p.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		p.mu.Lock()
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// TryGrow is Grow for a caller that cannot wait.
func (b *Budget) TryGrow(n int64) bool {
	return b.takeIf(n, func(p *Pool) bool { return b.held+n <= p.each && b.hasRoom(n, p.largest()) })
}

// TakeSpare holds n more bytes only if there is plenty of room. It is for what makes a query
// faster, which must never crowd out what a query needs.
func (b *Budget) TakeSpare(n int64) bool {
	return b.takeIf(n, func(p *Pool) bool { return b.held+n <= p.each/4 && p.held+n <= p.total/4 })
}

func (b *Budget) takeIf(n int64, fits func(*Pool) bool) bool {
	if b == nil {
		return true
	}
	b.pool.mu.Lock()
	defer b.pool.mu.Unlock()
	taken := !b.closed && fits(b.pool)
	if taken {
		b.add(n)
	}
	return taken
}

// Release gives back n bytes.
func (b *Budget) Release(n int64) {
	if b != nil {
		b.pool.mu.Lock()
		defer b.pool.mu.Unlock()
		b.add(-n)
	}
}

func (b *Budget) add(n int64) {
	b.held += n
	if b.pool.held += n; n < 0 {
		b.pool.wake()
	}
}

func (p *Pool) wake() {
	close(p.changed)
	p.changed = make(chan struct{})
}

// largest returns the most that is held by a query that will end.
func (p *Pool) largest() (most int64) {
	for b := range p.budgets {
		if !b.endless {
			most = max(most, b.held)
		}
	}
	return most
}

func (b *Budget) hasRoom(n, largest int64) bool {
	p := b.pool
	if p.held+n > p.total {
		return false
	} else if b.endless {
		return p.held+n-largest <= p.total/2
	}
	return b.held == largest || p.held+n-max(largest, b.held+n) <= p.total/2
}

// isStuck reports whether every query that could give memory back by ending is waiting in vain.
func (p *Pool) isStuck(largest int64) bool {
	for b := range p.budgets {
		moves := len(b.wanted) == 0 || slices.ContainsFunc(b.wanted, func(n int64) bool { return b.hasRoom(n, largest) })
		if b.held > 0 && !b.endless && moves {
			return false
		}
	}
	return true
}
