package processor

import (
	"context"

	"loupe/actors/message"
)

// gate is a lock whose waiters can give up.
type gate chan struct{}

func newGate() gate { return make(gate, 1) }

func (g gate) enter(ctx context.Context) error {
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return message.Unavailable.Errorf("%w", context.Cause(ctx))
	}
}

func (g gate) leave() { <-g }
