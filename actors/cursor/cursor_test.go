package cursor

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"loupe/actors/message"
)

func TestShareLeavesNothingOverAndFavoursNoLane(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		lanes, waiting := make([]*lane, 1+random.IntN(700)), 0
		for i := range lanes {
			lanes[i] = &lane{end: random.Int64N(1 << random.IntN(8))}
			waiting += int(lanes[i].end)
		}
		shares, dealt := share(lanes, mostRecords, (*lane).atMost), 0
		most := slices.Max(shares)
		for i, n := range shares {
			if dealt += n; int64(n) > lanes[i].end || int64(n) < lanes[i].end && n < most-1 {
				t.Fatalf("a lane with %d waiting got %d, and another %d", lanes[i].end, n, most)
			}
		}
		if dealt != min(waiting, mostRecords) {
			t.Fatalf("dealt %d of %d", dealt, waiting)
		}
	}
}

func TestCookieAloneMovesNoCursor(t *testing.T) {
	caller := message.Caller{User: "admin", Grants: message.Admin.Grants(), Unintended: true}
	if err := mayMove(caller, "orders"); !errors.Is(err, message.Forbidden) {
		t.Errorf("got %v", err)
	}
}
