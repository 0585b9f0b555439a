//go:build !unix

package stack

import "context"

// lockDirectory does nothing here: callers may repeat work, and the first rename wins.
func lockDirectory(context.Context, string) (unlock func(), err error) {
	return func() {}, nil
}
