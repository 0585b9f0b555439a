// Package parallel runs calls at once and waits for them. A panic in one is raised on the
// caller's goroutine, where a supervisor can see it; on its own, it would end the process.
package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Map returns what do gives for each item, in their order.
func Map[In, Out any](items []In, do func(In) Out) []Out {
	var (
		results = make([]Out, len(items))
		crash   atomic.Pointer[string]
		running sync.WaitGroup
	)
	for i, item := range items {
		running.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					crash.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
				}
			}()
			results[i] = do(item)
		})
	}
	if running.Wait(); crash.Load() != nil {
		panic(*crash.Load())
	}
	return results
}

// Run is Map for calls that have no result.
func Run(calls ...func()) {
	Map(calls, func(call func()) (none struct{}) {
		call()
		return none
	})
}
