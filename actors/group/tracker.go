package group

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// tracker owns one group. Its journalled status is its durable state.
type tracker struct {
	self   *entity.Self
	client *kafka.Client
	ledger *ledger
	id     string

	view  *message.GroupView // nil once the group is gone
	whole fallback
	judge judge
	standing
	byTopic map[string]standing // for those who see only some of its topics
	absent  bool                // in the last sweep

	changing int // commands under way
	// ownChange is when the last change ended, until a sweep that began later has come.
	// Earlier ones are dropped, or they would bring back old offsets or a deleted group.
	ownChange time.Time
}

func newTracker(self *entity.Self, client *kafka.Client, commits *ledger, id string, window time.Duration, last *message.GroupView) *tracker {
	t := &tracker{self: self, client: client, ledger: commits, id: id, view: last, byTopic: make(map[string]standing)}
	if self.Restarted {
		t.ownChange = time.Now() // a change may have been under way
	}
	t.status = t.known().Status
	t.judge = newJudge(window, t.status)
	return t
}

func (t *tracker) View() (*message.GroupView, bool) {
	return t.view, t.view == nil && t.ownChange.IsZero() && !t.editor().inDoubt()
}

func (t *tracker) editor() *editor {
	return &editor{self: t.self, client: t.client, ledger: t.ledger, id: t.id}
}

func (t *tracker) known() state.Group {
	return entity.Slice(t.self, func(e state.Environment) state.Group { return e.Groups[t.id] })
}

func (t *tracker) Receive(msg any) {
	switch m := msg.(type) {
	case *sweep.Group:
		t.take(m)
	case message.GroupCommand:
		t.edit(m)
	default:
		entity.Unexpected(m)
	}
}

func (t *tracker) edit(command message.GroupCommand) {
	e, on := t.editor(), command.Command()
	e.listed = shownTo(on.Caller, t.view) != nil
	if !on.DryRun {
		t.changing++
	}
	entity.Turn(t.self, command, func(ctx context.Context) ([]message.OffsetMove, error) {
		return e.run(ctx, command)
	}, func(moves []message.OffsetMove, err error) {
		if !on.DryRun {
			t.changing--
		}
		if e.called {
			t.showOwn(e)
			t.self.Publish()
		}
		on.Answer(moves, err)
	})
}

var errNotReadBack = message.Unavailable.Errorf("the group has not been read since it was changed")

// showOwn takes over what the editor saw after its call, so that the caller finds its own write.
func (t *tracker) showOwn(e *editor) {
	t.ownChange, t.absent, t.whole = time.Now(), false, fallback{}
	switch {
	case e.gone:
		t.forget()
	case e.seen != nil:
		t.observe(e.seen, t.known().Status)
	default:
		t.doubt(&sweep.Group{Group: kafka.Group{Err: errNotReadBack}})
	}
}

// forget leaves nothing for a new group of the same name to inherit.
func (t *tracker) forget() {
	t.view, t.standing, t.judge = nil, standing{}, newJudge(t.judge.window, "")
	clear(t.byTopic)
}

func (t *tracker) doubt(seen *sweep.Group) {
	view := *cmp.Or(t.whole.view, t.view, &message.GroupView{ID: t.id, Type: seen.Type, ProtocolType: seen.ProtocolType})
	if t.whole.view != nil { // a status may have changed since
		view.Status, view.Topics = t.status, slices.Clone(view.Topics)
		for i, lag := range view.Topics {
			view.Topics[i].Status = t.byTopic[lag.Topic].status
		}
	}
	view.Problem = seen.Err.Error()
	t.view, t.proposed = &view, ""
}

func (t *tracker) take(seen *sweep.Group) {
	if t.changing > 0 || seen.Began.Before(t.ownChange) {
		return
	}
	t.ownChange = time.Time{}
	if e := t.editor(); e.inDoubt() && !t.self.Busy() {
		// Being busy also keeps this sweep from putting a deletion of ours down to somebody else.
		entity.Turn(t.self, nil, func(ctx context.Context) (message.Done, error) {
			return message.Done{}, e.settle(ctx)
		}, func(message.Done, error) {}) // the next sweep tries again
	}
	wasAbsent := t.absent
	t.absent = errors.Is(seen.Err, message.NotFound)
	switch known := t.known(); {
	case seen.Err == nil:
		t.observe(seen, known.Status)
	case known.Status == "" && (t.absent || errors.Is(seen.Err, sweep.ErrNotIncluded)):
		t.view, t.whole = nil, fallback{}
	case t.absent && wasAbsent:
		t.view, t.whole = nil, fallback{}
		t.record(event.GroupDeleted, event.External, known.Topics, event.StatusChange{Before: known.Status})
	default:
		t.doubt(seen)
	}
}

func (t *tracker) observe(seen *sweep.Group, journalled event.GroupStatus) {
	verdict, lags := t.judge.observe(seen)
	t.standing = t.after(verdict)
	t.view = newView(seen, t.status, lags)
	t.whole = t.whole.after(t.view)
	for i, lag := range t.view.Topics {
		t.byTopic[lag.Topic] = t.byTopic[lag.Topic].after(t.judge.byTopic[lag.Topic])
		t.view.Topics[i].Status = t.byTopic[lag.Topic].status
	}
	if len(t.byTopic) > len(t.view.Topics) {
		maps.DeleteFunc(t.byTopic, func(topic string, _ standing) bool {
			return !slices.ContainsFunc(t.view.Topics, func(lag message.TopicLag) bool { return lag.Topic == topic })
		})
	}
	if t.status == journalled || t.status == "" {
		return
	}
	change := event.StatusChange{Before: journalled, After: t.status, Members: len(seen.Members)}
	if t.view.Lag.Known {
		change.Lag = new(t.view.Lag.Total)
	}
	var topics []string
	for _, lag := range t.view.Topics {
		topics = append(topics, lag.Topic)
	}
	if journalled == "" {
		t.record(event.GroupDiscovered, event.Loupe, topics, change)
	} else {
		t.record(event.GroupStatusChanged, event.Loupe, topics, change)
	}
}

// record gives up easily: the next sweep finds that the journal still differs, and tries again.
func (t *tracker) record(kind event.Type[event.StatusChange], user string, topics []string, change event.StatusChange) {
	if t.self.Busy() {
		return
	}
	draft := kind.New(event.GroupSubject(t.self.Subject.Environment, t.id, topics), user, change)
	entity.Turn(t.self, nil, func(context.Context) (message.Done, error) {
		if t.known().Status != change.Before {
			return message.Done{}, nil // a turn ended between the sweep's arrival and this one's start
		}
		return message.Done{}, t.self.Record(draft)
	}, func(message.Done, error) {})
}
