package harness

import (
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// patience only decides how long a failing test takes.
const patience = 60 * time.Second

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test if got and want differ.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !same(got, want) {
		t.Errorf("%s (-want +got):\n%s", what, cmp.Diff(want, got))
	}
}

// same tries the quick way first: cmp takes seconds over a megabyte.
func same[T any](a, b T) bool { return reflect.DeepEqual(a, b) || cmp.Equal(a, b) }

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	Becomes(t, what, holds, true)
}

// Becomes waits until get returns want.
func Becomes[T any](t testing.TB, what string, get func() T, want T) {
	t.Helper()
	BecomesWithin(t, patience, 25*time.Millisecond, what, get, want)
}

// BecomesWithin is Becomes for long work, which frequent looks would slow down.
func BecomesWithin[T any](t testing.TB, limit, every time.Duration, what string, get func() T, want T) {
	t.Helper()
	deadline := time.Now().Add(limit)
	for ticks := time.Tick(every); ; <-ticks {
		if got := get(); same(got, want) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s (-want +got):\n%s", what, cmp.Diff(want, got))
		}
	}
}
