package journal

import (
	"fmt"
	"testing"

	"loupe/journal/event"
)

func TestFollowersMissNothingBetweenTheFileAndTheRecentEvents(t *testing.T) {
	j := open(t, newPath(t), Options{})
	keeping, late := j.Cursor(Query{}), j.Cursor(Query{})
	catchUp := func(c *Cursor, seq uint64) {
		for seq < j.Head() {
			entries, err := c.Next()
			check(t, err)
			if len(entries) == 0 {
				t.Fatalf("nothing follows event %d", seq)
			}
			for _, entry := range entries {
				if seq++; entry.Seq != seq {
					t.Fatalf("got event %d, want %d", entry.Seq, seq)
				}
			}
		}
	}
	for range 3 {
		drafts, before := make([]event.Draft, recentEvents-1), j.Head()
		for i := range drafts {
			drafts[i] = created(fmt.Sprint("topic-", i))
		}
		check(t, j.Append(drafts...))
		catchUp(keeping, before)
	}
	if kept := len(j.recent.events); kept != recentEvents {
		t.Errorf("%d events are kept, want %d", kept, recentEvents)
	}
	catchUp(late, 0)
}
