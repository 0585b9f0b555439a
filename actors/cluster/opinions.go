package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
)

// patience is how long a turn waits for all brokers to show the same thing.
const patience = 3 * time.Second

var errDisagreement = message.Unavailable.Errorf("the brokers do not agree about it yet; try again")

// unanimous returns what every broker that answered said.
func unanimous[V any](heard []V, err error, same func(a, b V) bool) (none V, _ error) {
	if err != nil {
		return none, err
	} else if slices.ContainsFunc(heard, func(other V) bool { return !same(heard[0], other) }) {
		return none, errDisagreement
	}
	return heard[0], nil
}

// opinions asks each broker that answers how it sees a thing. It gives at least one, or an error.
type opinions[V any] func(context.Context) ([]V, error)

// until asks again, at a falling pace, until enough says so, the asking fails or patience ends.
func (ask opinions[V]) until(ctx context.Context, enough func([]V) bool) (done bool, err error) {
	err = entity.Poll(ctx, patience, func() (bool, error) {
		heard, err := ask(ctx)
		done = err == nil && enough(heard)
		return done, err
	})
	return done, err
}

// agreed returns what all brokers show. A broker that is behind must not supply a "before", and all
// those that answer may be behind. So a view that is not the journal's counts only when patience ends.
func (ask opinions[V]) agreed(ctx context.Context, journalled func(V) bool, same func(a, b V) bool) (view V, err error) {
	var disagreement error
	_, err = ask.until(ctx, func(heard []V) bool {
		view, disagreement = unanimous(heard, nil, same)
		return disagreement == nil && journalled(view)
	})
	return view, cmp.Or(err, disagreement)
}

// judged waits until all brokers show a change, so that the caller can use it through any of them.
// One that shows it is proof enough: the others are only behind.
func judged[V, T any](ctx context.Context, ask opinions[V], judge func(V) entity.Finding[T]) (finding entity.Finding[T], err error) {
	_, err = ask.until(ctx, func(heard []V) bool {
		everywhere := true
		for _, view := range heard {
			found := judge(view)
			everywhere = everywhere && found.Outcome == event.Succeeded
			if finding.Outcome != event.Succeeded {
				finding = found
			}
		}
		return everywhere
	})
	if finding.Outcome == event.Succeeded {
		err = nil
	}
	return finding, err
}

// verdict is the finding on a change of which all was applied, or nothing was touched, or neither.
func verdict[T any](applied, untouched bool, after *T) entity.Finding[T] {
	if applied {
		return entity.Finding[T]{Outcome: event.Succeeded, After: after}
	} else if untouched {
		return entity.Finding[T]{Outcome: event.Failed}
	}
	return entity.Finding[T]{Outcome: event.Unknown}
}
