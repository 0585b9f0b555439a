package memory

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func holding(t *testing.T, p *Pool, n int64) *Budget {
	b := p.Open()
	if err := b.Grow(t.Context(), n); err != nil {
		t.Fatal(err)
	}
	return b
}

func growLater(ctx context.Context, b *Budget, n int64) chan error {
	result := make(chan error, 1)
	go func() { result <- b.Grow(ctx, n) }()
	synctest.Wait()
	return result
}

func TestOneQueryIsRefusedPastItsLimit(t *testing.T) {
	err := holding(t, NewPool(100, 10), 10).Grow(t.Context(), 1)
	if err == nil || !strings.Contains(err.Error(), "limits.queryMemory") {
		t.Fatalf("got %v", err)
	}
}

func TestQueryWaitsForRoomOrUntilItEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(10, 10)
		first := holding(t, p, 8)
		ctx, cancel := context.WithCancel(t.Context())
		patient, leaving := growLater(t.Context(), p.Open(), 5), growLater(ctx, p.Open(), 5)
		if cancel(); !errors.Is(<-leaving, context.Canceled) || len(patient) > 0 {
			t.Fatal("a query did not wait")
		}
		first.Close()
		if err := <-patient; err != nil {
			t.Fatal(err)
		}
	})
}

func TestQueriesThatWaitForEachOtherLoseOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(10, 10)
		first, second := holding(t, p, 5), holding(t, p, 5)
		waiting := growLater(t.Context(), first, 3)
		if err := second.Grow(t.Context(), 3); err == nil || !strings.Contains(err.Error(), "limits.totalQueryMemory") {
			t.Fatalf("got %v", err)
		}
		second.Close()
		if err := <-waiting; err != nil {
			t.Fatal(err)
		}
	})
}

func TestManyLargeQueriesTakeTurnsAndAllEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(1024, 256)
		var queries sync.WaitGroup
		for range 64 {
			queries.Go(func() {
				b := p.Open()
				defer b.Close()
				for range 256 {
					if err := b.Grow(t.Context(), 1); err != nil {
						t.Error(err)
						return
					}
					time.Sleep(time.Millisecond) // so that all grow in step
				}
				p.mu.Lock()
				defer p.mu.Unlock()
				if p.held > 768 {
					t.Errorf("%d are held, which leaves too little for garbage", p.held)
				}
			})
		}
		queries.Wait()
	})
}

func TestNobodyWaitsForAQueryThatFollowsItsTopic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(10, 10)
		live, b := holding(t, p, 6), holding(t, p, 1)
		live.MarkEndless()
		if err := b.Grow(t.Context(), 3); err != nil {
			t.Fatal(err)
		} else if err := b.Grow(t.Context(), 1); err == nil || !strings.Contains(err.Error(), "limits.totalQueryMemory") {
			t.Fatalf("got %v", err)
		}
	})
}
