//go:build unix

package stack

import (
	"context"
	"os"
	"syscall"
)

// lockDirectory excludes other callers, in any process, until unlock or exit.
func lockDirectory(ctx context.Context, dir string) (unlock func(), err error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = f.Close() }
	// A blocking flock could not be cancelled.
	err = await(ctx, func(context.Context) error {
		return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	})
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}
