package group

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/journal"
	"loupe/journal/event"
	"loupe/journal/samples"
)

// unknownOffset stands in while a change of Loupe's own leaves a commit in doubt. Nothing is below it.
const unknownOffset = -1

// ledger remembers every group's commits, so that a rewind can be told. Commits move too often to
// be events, so it keeps them with the samples, and learns of Loupe's own changes from the
// journal, which a crash cannot lose. Its methods belong in work.
type ledger struct {
	store       *samples.Store
	client      *kafka.Client
	interrupted atomic.Bool // a sweep has failed since the last review

	mu       sync.Mutex // guards the rest
	accounts map[string]*account
	seq      uint64          // the events up to here are accounted for
	unsaved  map[string]bool // the groups that differ from the store
}

// account is one group's page in the ledger.
type account struct {
	places map[kafka.TopicPartition]place
	// changed is when the ledger last had news of the group. A read that began earlier may be outdated.
	changed time.Time
	before  *event.Commits // of the last request

	coordinator int32
	caughtUp    bool // the coordinator is known to have all the commits; not so after a start, a move or a failed read
}

type place struct {
	topicID string
	offset  int64
	// lower is where the last sweep saw the commit, if that was below offset.
	lower *int64
}

var offsetEvents = []string{
	event.ResetOffsets.Requested.Name, event.ResetOffsets.Failed.Name, event.ResetOffsets.Unknown.Name,
	event.ResetOffsets.Succeeded.Name, event.DeleteOffsets.Succeeded.Name, event.DeleteGroup.Succeeded.Name,
	event.ClusterAccepted.Name,
}

func (l *ledger) account(group string) *account {
	if l.accounts[group] == nil {
		l.accounts[group] = new(account)
	}
	return l.accounts[group]
}

func (l *ledger) forget(group string) {
	delete(l.accounts, group)
	l.unsaved[group] = true
}

func (l *ledger) load(self *entity.Self) {
	l.accounts, l.unsaved, l.seq = make(map[string]*account), make(map[string]bool), self.Journal().Head()
	seq, groups, err := l.store.KeptCommits(self.Subject.Environment)
	if err != nil {
		self.Log().Warn("offsets that were rewound while Loupe was down cannot be seen", "error", err)
	}
	for _, kept := range groups {
		places := make(map[kafka.TopicPartition]place, len(kept.Commits))
		for _, c := range kept.Commits {
			places[kafka.TopicPartition{Topic: c.Topic, Partition: c.Partition}] = place{topicID: c.TopicID, offset: c.Offset}
		}
		if seq <= l.seq {
			l.account(kept.Group).places = places
		} else { // they were kept beside another journal
			l.unsaved[kept.Group] = true
		}
	}
	if len(groups) > 0 {
		l.seq = min(l.seq, seq)
	}
}

// catchUp takes in the changes to offsets that were journalled since it last ran.
func (l *ledger) catchUp(ctx context.Context, self *entity.Self) error {
	if l.accounts == nil {
		l.load(self)
	}
	head := self.Journal().Head()
	for e, err := range self.Journal().Read(ctx, journal.Query{Environment: self.Subject.Environment, Types: offsetEvents, After: l.seq}) {
		if err != nil {
			return err
		} else if e.Type == event.ClusterAccepted.Name {
			for group := range l.accounts {
				l.forget(group)
			}
		} else if err := l.account(e.Name()).apply(e.Event); err != nil {
			return err
		} else {
			l.unsaved[e.Name()] = true
		}
		l.seq = e.Seq
	}
	l.seq = max(l.seq, head)
	return nil
}

func (a *account) apply(e event.Event) error {
	a.changed = time.Now()
	move := func(commits *event.Commits, known bool) {
		for name, p := range a.places {
			if offset, named := offsetIn(commits, name); named && known {
				a.places[name] = place{topicID: p.topicID, offset: offset}
			} else if named {
				a.places[name] = place{topicID: p.topicID, offset: unknownOffset}
			}
		}
	}
	switch e.Type {
	case event.ResetOffsets.Requested.Name:
		request, err := event.ResetOffsets.Requested.Data(e)
		move(request.Before, false)
		move(request.Intended, false)
		a.before = request.Before
		return err
	case event.ResetOffsets.Failed.Name:
		failure, err := event.ResetOffsets.Failed.Data(e)
		if failure.Inferred { // they were seen unchanged, so if Kafka applies it after all, that is a rewind
			move(a.before, true)
		}
		return err
	case event.ResetOffsets.Succeeded.Name:
		change, err := event.ResetOffsets.Succeeded.Data(e)
		move(change.After, true)
		return err
	}
	return nil
}

func offsetIn(commits *event.Commits, name kafka.TopicPartition) (offset int64, named bool) {
	if commits != nil {
		offset, named = (*commits)[name.Topic][name.Partition]
	}
	return offset, named
}

// save writes nothing while no commit moves.
func (l *ledger) save(environment string) error {
	if len(l.unsaved) == 0 {
		return nil
	}
	groups := make([]samples.GroupCommits, 0, len(l.unsaved))
	for _, group := range slices.Sorted(maps.Keys(l.unsaved)) {
		kept := samples.GroupCommits{Group: group}
		if a := l.accounts[group]; a != nil {
			kept.Commits = make([]samples.Commit, 0, len(a.places))
			for name, p := range a.places {
				kept.Commits = append(kept.Commits, samples.Commit{Topic: name.Topic, TopicID: p.topicID, Partition: name.Partition, Offset: p.offset})
			}
		}
		groups = append(groups, kept)
	}
	err := l.store.KeepCommits(environment, l.seq, groups)
	if err == nil {
		clear(l.unsaved)
	}
	return err
}
