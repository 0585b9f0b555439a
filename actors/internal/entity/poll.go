package entity

import (
	"context"
	"time"

	"loupe/actors/message"
)

// Poll calls done, at a falling pace, until it says so, fails or has had its time, which is no error.
// It belongs in work.
func Poll(ctx context.Context, limit time.Duration, done func() (bool, error)) error {
	deadline := time.Now().Add(limit)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		if finished, err := done(); finished || err != nil || time.Now().After(deadline) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return message.Unavailable.Errorf("%w", context.Cause(ctx))
		}
	}
}
