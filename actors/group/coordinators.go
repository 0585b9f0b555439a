package group

import (
	"context"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
)

// trusts reports whether a broker's word on the group's commits can be compared with the account.
func (a *account) trusts(coordinator int32) bool {
	if len(a.places) == 0 { // there is nothing to compare it with
		a.coordinator = new(coordinator)
	} else if a.coordinator != nil && *a.coordinator != coordinator {
		a.coordinator = nil
	}
	return a.coordinator != nil
}

// confirm has later sweeps trust the coordinators that have caught up, and counts the groups that are left.
func (l *ledger) confirm(ctx context.Context, groups []kafka.Group) (left int) {
	rechecked := l.client.Recheck(ctx, groups)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, g := range groups {
		if _, caughtUp := rechecked[g.ID]; !caughtUp {
			left++
		} else if a := l.accounts[g.ID]; a != nil {
			a.coordinator, a.changed = new(g.Coordinator), time.Now()
		}
	}
	return left
}

// confirm runs beside the sweeps, since a coordinator that is behind takes seconds to say so.
func (g *groups) confirm(unconfirmed []kafka.Group) {
	if len(unconfirmed) == 0 || g.confirming {
		return
	}
	g.confirming = true
	entity.Go(g.self, nil, func(ctx context.Context) (int, error) { return g.ledger.confirm(ctx, unconfirmed), nil }, func(left int, _ error) {
		if left > 0 && !g.waiting {
			g.self.Log().Warn("offsets that others rewind may be missed until the coordinators catch up", "groups", left)
		}
		g.confirming, g.waiting = false, left > 0
	})
}
