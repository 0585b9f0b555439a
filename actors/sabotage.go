package actors

import (
	"sync/atomic"

	"loupe/actors/internal/entity"
)

// started is told of each tree that starts.
var started = func(*entity.Runtime) {}

// Sabotage lets a test list the actors of the next tree to start, and make one panic. It must be
// called before Start. The loupe command never calls it, so the linker leaves it out.
func Sabotage() (paths func() []string, crash func(path string)) {
	var tree atomic.Pointer[entity.Runtime]
	started = tree.Store
	return func() []string { return entity.Paths(tree.Load()) }, func(path string) { entity.Sabotage(tree.Load(), path) }
}
