package group

import (
	"context"
	"errors"
	"maps"
	"slices"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
)

// review journals the commits that two sweeps in a row have found lower than they were.
// It returns the groups that it passed over until their coordinators are confirmed.
func (l *ledger) review(ctx context.Context, self *entity.Self, s *sweep.Sweep) (unconfirmed []*sweep.Group, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// In this order, a change that overlaps the sweep is either still open or among the events.
	inDoubt := make(map[string]bool)
	for _, open := range openChanges(self) {
		inDoubt[open.Name()] = true
	}
	if err := l.catchUp(ctx, self); err != nil {
		return nil, err
	}
	interrupted := l.interrupted.Swap(false)
	for group, a := range l.accounts {
		if seen := s.Groups[group]; seen == nil && s.GroupsErr == nil || seen != nil && errors.Is(seen.Err, message.NotFound) {
			l.forget(group)
		} else if interrupted || seen == nil || seen.Err != nil {
			a.doubt(s.Began) // it may come back to the same broker
		}
	}
	var drafts []event.Draft
	for _, group := range slices.Sorted(maps.Keys(s.Groups)) {
		seen := s.Groups[group]
		if seen.Err != nil || inDoubt[group] || seen.Began.Before(l.account(group).changed) {
			continue
		}
		a := l.account(group)
		if !a.trusts(seen) {
			unconfirmed = append(unconfirmed, seen)
			continue
		}
		drafts = append(drafts, a.rewind(self, seen, false)...)
		if a.follow(seen) {
			l.unsaved[group] = true
		}
	}
	// The next review reads these back, or finds the same rewinds if they were not written.
	return unconfirmed, errors.Join(self.Record(drafts...), l.save(self.Subject.Environment))
}

// before journals a rewind that no sweep has confirmed yet, so that the change that Loupe is about
// to make does not hide it. group has the confirmed commits that the change starts from.
func (l *ledger) before(ctx context.Context, self *entity.Self, group kafka.Group) error {
	if !l.isAbove(ctx, self, group) {
		return nil
	}
	seen, err := sweep.ReadGroup(ctx, l.client, group, 0)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.catchUp(ctx, self); err != nil {
		return err
	}
	return self.Record(l.account(group.ID).rewind(self, seen, true)...)
}

// isAbove reports whether the ledger has any of a group's commits higher than they are.
func (l *ledger) isAbove(ctx context.Context, self *entity.Self, group kafka.Group) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.catchUp(ctx, self) != nil {
		return false
	}
	places := l.account(group.ID).places
	for name, commit := range group.Commits {
		if commit < places[name].offset {
			return true
		}
	}
	return false
}

// rewound reports whether somebody else has moved a commit back from this place. Coming back from
// past the end is a repair, and a commit with Loupe's mark is a poll's or a socket's.
func (p place) rewound(seen *sweep.Group, now sweep.Position) bool {
	if now.Commit == nil || *now.Commit >= p.offset || now.Log.Err != nil || now.TopicID != p.topicID || p.offset > now.Log.End {
		return false
	}
	_, ours := kafka.ReadMark(seen.CommitMetadata[now.TopicPartition])
	return !ours
}

// rewind returns the event for the partitions that are rewound, if there are any. Unless sure,
// the last sweep must have found them so too.
func (a *account) rewind(self *entity.Self, seen *sweep.Group, sure bool) []event.Draft {
	before, after := event.Commits{}, event.Commits{}
	for _, now := range seen.Positions {
		if p := a.places[now.TopicPartition]; p.rewound(seen, now) && (sure || p.lower != nil) {
			lowest := *now.Commit
			if p.lower != nil { // a consumer may have read on since
				lowest = min(lowest, *p.lower)
			}
			before.Set(now.Topic, now.Partition, p.offset)
			after.Set(now.Topic, now.Partition, lowest)
		}
	}
	if len(after) == 0 {
		return nil
	}
	subject := event.OffsetsSubject(self.Subject.Environment, seen.ID, slices.Sorted(maps.Keys(after)))
	return []event.Draft{event.ResetOffsets.Succeeded.New(subject, event.External, event.Change[event.Commits]{Before: &before, After: &after})}
}

// follow moves the places to what a sweep saw, except for a rewind, which moves with its event.
func (a *account) follow(seen *sweep.Group) (moved bool) {
	if a.places == nil {
		a.places = make(map[kafka.TopicPartition]place, len(seen.Positions))
	}
	known := len(a.places)
	maps.DeleteFunc(a.places, func(name kafka.TopicPartition, _ place) bool { return !seen.Has(name) })
	moved = len(a.places) < known
	for _, now := range seen.Positions {
		p, had := a.places[now.TopicPartition]
		was := p
		switch {
		case now.Commit == nil, now.Log.Err != nil && !had:
			delete(a.places, now.TopicPartition)
			moved = moved || had
			continue
		case now.TopicDeleted:
			p = place{topicID: p.topicID, offset: unknownOffset}
		case now.Log.Err != nil:
		case p.rewound(seen, now):
			if p.lower == nil {
				p.lower = now.Commit
			}
		case had && now.TopicID != p.topicID && (*now.Commit == p.offset || p.offset == unknownOffset):
			// The commit may linger from an earlier topic of this name, so its first move says nothing.
			p = place{topicID: p.topicID, offset: *now.Commit}
		default:
			p = place{topicID: now.TopicID, offset: *now.Commit}
		}
		if !had || p != was {
			a.places[now.TopicPartition] = p
			moved = moved || !had || p.topicID != was.topicID || p.offset != was.offset
		}
	}
	return moved
}
