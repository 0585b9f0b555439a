// Package memory shares a fixed number of bytes among the running queries. It only counts:
// a query says what it is about to hold, and waits or is refused.
package memory

import (
	"context"
	"sync"

	"loupe/actors/message"
)

// Pool is the memory of all queries.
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
	waiters int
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
	delete(p.budgets, b)
}

// Grow holds n more bytes, or gives some back if n is negative. While the pool is full it waits,
// unless every query that holds memory is waiting too, because then none would ever finish.
func (b *Budget) Grow(ctx context.Context, n int64) error {
	if b == nil || n == 0 {
		return nil
	}
	p := b.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	b.waiters++
	defer func() { b.waiters-- }()
	for {
		switch {
		case b.held+n > p.each:
			return message.OverLimit.Errorf("the query needs more than %d bytes of memory (limits.queryMemory)", p.each)
		case p.held+n <= p.total:
			b.add(n)
			return nil
		case p.isStuck() && (b.held > 0 || p.held == 0):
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

// Release gives back n bytes.
func (b *Budget) Release(n int64) {
	if b != nil {
		b.pool.mu.Lock()
		defer b.pool.mu.Unlock()
		b.add(-n)
	}
}

// TakeSpare holds n more bytes only if there is plenty of room. It is for what makes a query
// faster, which must never crowd out what a query needs.
func (b *Budget) TakeSpare(n int64) bool {
	if b == nil {
		return true
	}
	p := b.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	plenty := b.held+n <= p.each/4 && p.held+n <= p.total/2
	if plenty {
		b.add(n)
	}
	return plenty
}

func (b *Budget) add(n int64) {
	p := b.pool
	b.held += n
	if p.held += n; n < 0 {
		close(p.changed)
		p.changed = make(chan struct{})
	}
}

func (p *Pool) isStuck() bool {
	for b := range p.budgets {
		if b.held > 0 && b.waiters == 0 {
			return false
		}
	}
	return true
}
