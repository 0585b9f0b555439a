package parallel

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestCallsOverlapAndKeepTheirOrder(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(3)
	got := Map([]int{1, 2, 3}, func(n int) int {
		arrived.Done()
		arrived.Wait()
		return 10 * n
	})
	if !slices.Equal(got, []int{10, 20, 30}) {
		t.Errorf("got %v", got)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "broken\n") {
			t.Errorf("recovered %q", cause)
		}
	}()
	Run(func() {}, func() { panic("broken") })
}
