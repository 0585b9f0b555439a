package group

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
)

// worstFirst orders the verdicts. A group takes that of its worst partition.
var worstFirst = []event.GroupStatus{event.GroupRewound, event.GroupStopped, event.GroupStalled, event.GroupFallingBehind, event.GroupOK}

// judge follows a group from sweep to sweep. docs/api/consumer-groups.md states its rules.
type judge struct {
	window time.Duration
	// presumed is the status from before a restart. The first sweep is read in its light,
	// so that restarting Loupe does not flip a status back and forth.
	presumed   event.GroupStatus
	partitions map[kafka.TopicPartition]*trail
	hadMembers bool
	last       event.GroupStatus
	byTopic    map[string]event.GroupStatus // the last sweep's verdicts
	// left means that nobody is consuming. A memberless group whose commits move has consumers
	// that assign themselves their partitions, and gets a whole window like any other.
	left bool
}

func newJudge(window time.Duration, presumed event.GroupStatus) judge {
	return judge{
		window: window, presumed: presumed, last: presumed, left: presumed == "" || presumed == event.GroupStopped,
		byTopic: make(map[string]event.GroupStatus),
	}
}

// observe returns the group's verdict and a lag for each of its positions.
// There is no verdict until one of the partitions where it has committed was measured.
func (j *judge) observe(seen *sweep.Group) (event.GroupStatus, []message.PartitionLag) {
	now, hasMembers := seen.At, seen.Active()
	joined := hasMembers && !j.hadMembers && (j.partitions != nil || j.presumed == event.GroupStopped)
	if j.partitions == nil {
		j.partitions = make(map[kafka.TopicPartition]*trail, len(seen.Positions))
	}
	maps.DeleteFunc(j.partitions, func(name kafka.TopicPartition, _ *trail) bool { return !seen.Has(name) })
	lags := make([]message.PartitionLag, len(seen.Positions))
	moved := false
	for i, p := range seen.Positions {
		lags[i] = message.PartitionLag{Partition: p.Partition, Member: p.Member, Commit: p.Commit}
		if p.Log.Err == nil {
			lags[i].End = new(p.Log.End)
		}
		t := j.partitions[p.TopicPartition]
		if p.Commit == nil && !p.TopicDeleted {
			if lags[i].Note = message.LagNoCommit; p.Member != "" && seen.Type != kafka.ShareGroup {
				j.partitions[p.TopicPartition] = t.awaitFirstCommit(p, now, j.window)
			} else {
				delete(j.partitions, p.TopicPartition)
			}
			continue
		}
		if t == nil || t.uncommitted {
			t = newTrail(p, now, j.window, j.presumed)
			j.partitions[p.TopicPartition] = t
		}
		moved = t.follow(p, &lags[i], now, j.window) || moved
		if joined {
			t.movedAt = now // a new consumer gets a window for its first commit
		}
	}
	switch {
	case hasMembers:
		j.left = false
	case j.hadMembers:
		j.left = true
	case moved:
		j.left = false
	}
	j.hadMembers, j.presumed = hasMembers, ""

	j.last = j.verdict(now)
	return j.last, lags
}

func (j *judge) verdict(now time.Time) event.GroupStatus {
	var worst event.GroupStatus
	clear(j.byTopic)
	for name, t := range j.partitions {
		if !t.orphaned {
			verdict := t.verdict(now, j.window, j.hadMembers, j.left)
			worst, j.byTopic[name.Topic] = worse(worst, verdict), worse(j.byTopic[name.Topic], verdict)
		}
	}
	if len(j.byTopic) == 0 && j.hadMembers {
		return event.GroupOK
	} else if len(j.byTopic) == 0 {
		return cmp.Or(j.last, event.GroupStopped) // losing its topics is no recovery
	}
	return worst
}

// worse prefers any verdict to none.
func worse(a, b event.GroupStatus) event.GroupStatus {
	if a == "" || b != "" && slices.Index(worstFirst, b) < slices.Index(worstFirst, a) {
		return b
	}
	return a
}

// standing is a status that changes only when two sweeps in a row agree.
type standing struct{ status, proposed event.GroupStatus }

func (s standing) after(verdict event.GroupStatus) standing {
	if verdict != "" && (s.status == "" || verdict == s.proposed) {
		s.status = verdict
	}
	s.proposed = verdict
	return s
}

// follow fills in a partition's lag and reports whether its commit moved.
func (t *trail) follow(p sweep.Position, lag *message.PartitionLag, now time.Time, window time.Duration) (moved bool) {
	if p.TopicDeleted {
		*t = trail{topicID: t.topicID, commit: t.commit, orphaned: true}
		lag.Note = message.LagTopicDeleted
		return false
	}
	commit := *p.Commit
	if p.TopicID != "" && p.TopicID != t.topicID && (t.topicID != "" || t.orphaned) {
		// Nothing that was learned of the old topic holds. Its commit may linger, though.
		if commit == t.commit && (p.Member == "" || p.Log.Err != nil || commit > p.Log.End) {
			*t = trail{topicID: t.topicID, commit: commit, orphaned: true}
			lag.Note = message.LagTopicRecreated
			return false
		}
		*t = *newTrail(p, now, window, "")
	}
	if p.Log.Err != nil {
		lag.Note, lag.Problem = message.LagUnavailable, p.Log.Err.Error()
		if errors.Is(p.Log.Err, sweep.ErrNoSuchPartition) {
			lag.Note, lag.Problem = message.LagTopicRecreated, "" // only a new topic can have fewer
		}
		t.blind = true
		return false
	}
	records := max(p.Log.End-commit, 0)
	lag.Records, lag.Age = &records, p.Age
	switch {
	case records == 0:
		lag.Age = message.Age{Basis: message.AgeObserved}
		if commit > p.Log.End && t.pastEnd { // once could be a leader that has just taken over
			lag.Note = message.LagPastEnd
		}
	case commit < p.Log.Begin:
		lag.Note = message.LagBeforeStart
	case p.NothingToRead:
		lag.Note = message.LagMarkersOnly
	}
	moved = t.advance(p, records > 0 && !p.NothingToRead, now, window)
	lag.CatchUp = t.catchUp()
	return moved
}
