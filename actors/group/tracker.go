package group

import (
	"cmp"
	"context"
	"errors"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// tracker owns one group. Its journalled status is its durable state.
type tracker struct {
	self *entity.Self
	id   string

	view   *message.GroupView // nil once the group is gone
	judge  judge
	status event.GroupStatus
	// proposed is the last sweep's verdict. It becomes the status when the next agrees.
	proposed event.GroupStatus
	absent   bool // in the last sweep
}

func newTracker(self *entity.Self, id string, window time.Duration, last *message.GroupView) *tracker {
	t := &tracker{self: self, id: id, view: last}
	t.status = t.known().Status
	t.judge = newJudge(window, t.status)
	return t
}

func (t *tracker) View() (*message.GroupView, bool) { return t.view, t.view == nil }

func (t *tracker) known() state.Group {
	return entity.Slice(t.self, func(e state.Environment) state.Group { return e.Groups[t.id] })
}

func (t *tracker) Receive(msg any) {
	seen, ok := msg.(*sweep.Group)
	if !ok {
		entity.Unexpected(msg)
	}
	wasAbsent := t.absent
	t.absent = errors.Is(seen.Err, message.NotFound)
	switch known := t.known(); {
	case seen.Err == nil:
		t.observe(seen, known.Status)
	case known.Status == "" && (t.absent || errors.Is(seen.Err, sweep.ErrNotIncluded)):
		t.view = nil
	case t.absent && wasAbsent:
		t.view = nil
		t.record(event.GroupDeleted, event.External, known.Topics, event.StatusChange{Before: known.Status})
	default:
		view := *cmp.Or(t.view, &message.GroupView{ID: t.id, Type: seen.Type, ProtocolType: seen.ProtocolType})
		view.Problem = seen.Err.Error()
		t.view, t.proposed = &view, ""
	}
}

func (t *tracker) observe(seen *sweep.Group, journalled event.GroupStatus) {
	verdict, lags := t.judge.observe(seen)
	if verdict != "" && (t.status == "" || verdict == t.proposed) {
		t.status = verdict
	}
	t.proposed = verdict
	t.view = newView(seen, t.status, lags)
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
