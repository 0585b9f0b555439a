package stack

import (
	"context"
	"fmt"
	"time"
)

const (
	checkInterval = 100 * time.Millisecond
	// checkTimeout bounds one attempt: a starting server accepts connections long before it answers.
	checkTimeout = 5 * time.Second
)

// await repeats check until it passes or ctx ends.
func await(ctx context.Context, check func(context.Context) error) error {
	tick := time.NewTicker(checkInterval)
	defer tick.Stop()
	var last error
	for {
		attempt, cancel := context.WithTimeout(ctx, checkTimeout)
		err := check(attempt)
		cancel()
		if err == nil {
			return nil
		}
		// An attempt that was cut short says less than the one before it.
		if last == nil || ctx.Err() == nil {
			last = err
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			return fmt.Errorf("%w; last check: %w", context.Cause(ctx), last)
		}
	}
}
