package group

import (
	"context"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
)

// trusts reports whether a sweep's word on the group's commits can be compared with the account.
func (a *account) trusts(seen *sweep.Group) bool {
	if a.coordinator != seen.Coordinator {
		a.coordinator = seen.Coordinator
		a.doubt(seen.Began)
	}
	a.caughtUp = a.caughtUp || len(a.places) == 0 // there is nothing to compare it with
	return a.caughtUp
}

// doubt withdraws trust in the coordinator, and voids a confirmation of an earlier sweep that is still under way.
func (a *account) doubt(since time.Time) {
	if a.caughtUp = false; since.After(a.changed) {
		a.changed = since
	}
}

// confirm takes the commits of the coordinators that have caught up, and has later sweeps trust those.
// It counts the groups that are left.
func (l *ledger) confirm(ctx context.Context, unconfirmed []*sweep.Group) (left int) {
	groups := make([]kafka.Group, len(unconfirmed))
	for i, seen := range unconfirmed {
		groups[i] = seen.Group
	}
	confirmed := l.client.ConfirmCommits(ctx, groups)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, seen := range unconfirmed {
		if group := confirmed[seen.ID]; group.Err != nil {
			left++
		} else if a := l.accounts[seen.ID]; a != nil && !seen.Began.Before(a.changed) {
			a.caughtUp, a.changed = true, time.Now()
			if now, whole := withCommits(*seen, group); whole && a.follow(now) {
				l.unsaved[seen.ID] = true
			}
		}
	}
	return left
}

// withCommits puts a later read's commits into a sweep's share. It is whole if each of them has a position there.
func withCommits(seen sweep.Group, later kafka.Group) (_ *sweep.Group, whole bool) {
	seen.Group, seen.Positions = later, slices.Clone(seen.Positions)
	placed := 0
	for i := range seen.Positions {
		p := &seen.Positions[i]
		if p.Commit = commitIn(later.Commits, p.Topic, p.Partition); p.Commit != nil {
			placed++
		}
	}
	return &seen, placed == len(later.Commits)
}

// confirm runs beside the sweeps, since a coordinator that is behind takes seconds to say so.
func (g *groups) confirm(unconfirmed []*sweep.Group) {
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
