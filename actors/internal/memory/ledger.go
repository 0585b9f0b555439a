package memory

import "context"

// step keeps a ledger from taking the pool's lock for every row.
const step = 64 << 10

// Ledger counts what one structure holds, and draws on a budget in steps. It is not safe for
// concurrent use.
type Ledger struct {
	Budget      *Budget
	used, drawn int64
}

// Add counts n more bytes, or fewer if n is negative.
func (l *Ledger) Add(ctx context.Context, n int64) error {
	if l.used += n; l.used <= l.drawn && l.drawn <= l.used+2*step {
		return nil
	}
	wanted := l.used + step
	err := l.Budget.Grow(ctx, wanted-l.drawn)
	if err == nil {
		l.drawn = wanted
	}
	return err
}

// Close gives everything back.
func (l *Ledger) Close() {
	l.Budget.Release(l.drawn)
	l.used, l.drawn = 0, 0
}
