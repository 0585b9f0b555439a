package kafka

import (
	"fmt"
	"maps"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Together runs the calls at once, and waits for them.
// A panic in one is raised on the caller's goroutine, where a supervisor can see it.
func Together(calls ...func()) {
	var (
		crash atomic.Pointer[string]
		wg    sync.WaitGroup
	)
	for _, call := range calls {
		wg.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					crash.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
				}
			}()
			call()
		})
	}
	if wg.Wait(); crash.Load() != nil {
		panic(*crash.Load())
	}
}

// PerBroker runs call for all brokers Together, and merges the maps that they return.
func PerBroker[Work any, K comparable, V any](work map[int32]Work, call func(broker int32, work Work) map[K]V) map[K]V {
	var (
		merged = make(map[K]V)
		mu     sync.Mutex // guards merged
		calls  []func()
	)
	for broker, share := range work {
		calls = append(calls, func() {
			part := call(broker, share)
			mu.Lock()
			defer mu.Unlock()
			maps.Copy(merged, part)
		})
	}
	Together(calls...)
	return merged
}
