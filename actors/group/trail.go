package group

import (
	"math"
	"slices"
	"time"

	"loupe/actors/internal/sweep"
	"loupe/journal/event"
)

// maxSteps bounds a trail when the window spans very many sweeps.
const maxSteps = 24

// trail is a group's recent past in one partition.
type trail struct {
	topicID     string
	commit      int64
	orphaned    bool // the commit belongs to a topic that is gone
	uncommitted bool // commit is only where the end was when a member took the partition
	pastEnd     bool
	blind       bool // the last sweep could not measure the partition

	steps        []step // oldest first, reaching just past the window
	movedAt      time.Time
	waitingSince time.Time // zero while there is nothing to read
	rewoundAt    time.Time
	rewoundFrom  int64
	behind       bool
	standing     standing
}

type step struct {
	at          time.Duration // since epoch, which takes a third of a Time's room
	commit, end int64
}

var epoch = time.Now()

func (s step) lag() int64 { return s.end - s.commit }

func newTrail(p sweep.Position, now time.Time, window time.Duration, presumed event.GroupStatus) *trail {
	t := &trail{topicID: p.TopicID, movedAt: now, behind: presumed == event.GroupFallingBehind, standing: standing{status: presumed}}
	if p.Commit != nil {
		t.commit = *p.Commit
	}
	if presumed == event.GroupStalled {
		t.movedAt, t.waitingSince = now.Add(-window), now.Add(-window)
	}
	if presumed == event.GroupRewound {
		t.rewoundAt, t.rewoundFrom = now, p.Log.End // where it came from is forgotten
	}
	return t
}

// awaitFirstCommit follows a partition that has a member and no commit. Only records that arrive
// from now on can make it stalled, since the member may have been told to start at the end.
// t may be nil.
func (t *trail) awaitFirstCommit(p sweep.Position, now time.Time, window time.Duration) *trail {
	neverMeasured := t == nil || len(t.steps) == 0
	if neverMeasured || !t.uncommitted || p.TopicID != "" && p.TopicID != t.topicID {
		t = &trail{topicID: p.TopicID, commit: p.Log.End, uncommitted: true, movedAt: now}
	}
	if t.blind = p.Log.Err != nil; !t.blind {
		p.Commit = &t.commit
		t.advance(p, p.Log.End > t.commit, now, window)
	}
	return t
}

func (t *trail) advance(p sweep.Position, waiting bool, now time.Time, window time.Duration) (moved bool) {
	commit := *p.Commit
	// Coming back from past the end is a repair, and nothing is read twice.
	if commit < t.commit && !t.pastEnd {
		t.rewoundAt, t.rewoundFrom, t.steps = now, max(t.rewoundFrom, t.commit), nil
	} else if commit >= t.rewoundFrom || now.Sub(t.rewoundAt) >= window {
		t.rewoundFrom = 0
	}
	if moved = commit != t.commit; moved {
		t.movedAt = now
	}
	if !waiting {
		t.waitingSince, t.behind = time.Time{}, false
	} else if t.waitingSince.IsZero() {
		t.waitingSince = now
	}
	t.topicID, t.commit, t.pastEnd, t.blind, t.orphaned = p.TopicID, commit, commit > p.Log.End, false, false

	at := now.Sub(epoch)
	if n := len(t.steps); n > 1 && at-t.steps[n-2].at < window/maxSteps {
		t.steps = t.steps[:n-1]
	}
	t.steps = append(t.steps, step{at, commit, p.Log.End})
	for len(t.steps) > 2 && at-t.steps[1].at >= window {
		t.steps = slices.Delete(t.steps, 0, 1) // in place, or the array would be made anew, twice as large
	}
	if waiting && at-t.steps[0].at >= window && len(t.steps) > 2 {
		t.behind = t.losingGround()
	}
	return moved
}

// losingGround compares the halves of the window by their lowest lags, because commits come
// in steps and so every healthy lag is a sawtooth.
func (t *trail) losingGround() bool {
	middle := len(t.steps) / 2
	earlierLow, _ := lagRange(t.steps[:middle])
	laterLow, laterHigh := lagRange(t.steps[middle:])
	if t.commit >= t.steps[middle-1].end {
		return false // it has read all that was there half a window ago
	} else if t.behind {
		return laterHigh >= earlierLow // one dip does not clear it
	}
	// A commit that stands still is on its way to stalled or stopped instead.
	return laterLow > earlierLow && t.commit > t.steps[middle-1].commit
}

func lagRange(steps []step) (low, high int64) {
	low = math.MaxInt64
	for _, s := range steps {
		low, high = min(low, s.lag()), max(high, s.lag())
	}
	return low, high
}

func (t *trail) catchUp() *time.Duration {
	first, last := t.steps[0], t.steps[len(t.steps)-1]
	gained := first.lag() - last.lag()
	if t.waitingSince.IsZero() || gained <= 0 {
		return nil
	}
	seconds := float64(last.lag()) / float64(gained) * (last.at - first.at).Seconds()
	if seconds >= time.Duration(math.MaxInt64).Seconds() {
		return nil
	}
	return new(time.Duration(seconds * float64(time.Second)))
}

func (t *trail) verdict(now time.Time, window time.Duration, hasMembers, left bool) event.GroupStatus {
	if t.blind {
		// Not being able to look cures nothing, and does not confirm what one sweep has proposed.
		t.standing = t.standing.after("")
		return t.standing.status
	}
	verdict := event.GroupOK
	stuck := now.Sub(t.movedAt) >= window && now.Sub(t.waitingSince) >= window
	switch {
	case t.waitingSince.IsZero():
	case t.rewoundFrom > 0:
		verdict = event.GroupRewound
	case !hasMembers && (left || stuck):
		verdict = event.GroupStopped
	case stuck:
		verdict = event.GroupStalled
	case t.behind:
		verdict = event.GroupFallingBehind
	}
	t.standing = t.standing.after(verdict)
	return verdict
}
