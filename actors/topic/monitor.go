package topic

import (
	"context"
	"errors"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// monitor owns one topic. What the journal says of the topic is its durable state.
type monitor struct {
	self   *entity.Self
	client *kafka.Client
	name   string

	view  *message.TopicView // nil while the topic does not exist
	meter meter
	// suspect is a difference from the journal that one sweep has shown and a second must confirm.
	suspect *sighting
	// ownChange is when the monitor's last turn ended. Reads that began earlier are dropped.
	ownChange time.Time
	lags      *entity.Lags
	trims     []sweep.Trim // that the journal has yet to learn of
	settled   bool         // a sweep has come since the last turn
}

// sighting is a topic as one read showed it. A nil shape means that it was absent.
type sighting struct{ shape *event.Topic }

func newMonitor(self *entity.Self, client *kafka.Client, name string, last *message.TopicView) *monitor {
	m := &monitor{self: self, client: client, name: name, view: last, lags: lagsOf(self)}
	if self.Restarted {
		m.ownChange = time.Now() // a change may have been under way
	}
	return m
}

func (m *monitor) View() (*message.TopicView, bool) {
	return m.view, m.view == nil && m.settled && m.suspect == nil
}

// known returns the topic as the journal has it, or nil.
func known(self *entity.Self, name string) *event.Topic {
	return entity.Slice(self, func(e state.Environment) *event.Topic {
		if topic, ok := e.Topics[name]; ok {
			return &topic
		}
		return nil
	})
}

func (m *monitor) Receive(msg any) {
	switch c := msg.(type) {
	case *sweep.Topic:
		m.observe(c)
	case *message.NewTopic:
		command(m, c, &c.Call, message.CreateTopic, (*editor).create)
	case *message.SetTopicConfigs:
		command(m, c, &c.Call, m.toConfigure(), (*editor).reconfigure)
	case *message.RemoveTopicConfigs:
		command(m, c, &c.Call, m.toConfigure(), (*editor).removeOverrides)
	case *message.RevertTopicConfigs:
		command(m, c, &c.Call, m.toConfigure(), (*editor).revertConfigs)
	case *message.AddPartitions:
		command(m, c, &c.Call, m.toConfigure(), (*editor).addPartitions)
	case *message.DeleteTopic:
		command(m, c, &c.Call, message.DropTopic, (*editor).delete)
	case *message.DeleteRecords:
		command(m, c, &c.Call, message.DeleteData, (*editor).deleteRecords)
	case *message.ProposeTopic:
		m.propose(c)
	case *message.DecideProposal:
		m.decide(c)
	default:
		entity.Unexpected(c)
	}
}

// toConfigure leaves an internal topic to admins: a short retention would erase the offsets or
// schemas in it, and a new partition would hide them.
func (m *monitor) toConfigure() message.Permission {
	if message.IsInternalTopic(m.name) || m.self.IsProcessorTopic(m.name) {
		return message.ConfigureTopic | message.ManageKafkaSettings
	}
	return message.ConfigureTopic
}

func command[C message.TopicCommand](m *monitor, asked C, call *message.Call[message.TopicChange], needs message.Permission, run func(*editor, context.Context, C) error) {
	err := call.Caller.Require(needs, m.name)
	if err == nil {
		err = m.self.WritableUnless(asked.IsDryRun()) // Perform would say so too, but only after lesser objections
	}
	if err != nil {
		call.Fail(err)
		return
	}
	var change message.TopicChange
	m.edit(asked, func(ctx context.Context, e *editor) error {
		e.dryRun = asked.IsDryRun()
		err := run(e, ctx, asked)
		change = e.change
		return err
	}, func(err error) {
		m.self.Publish()
		call.Answer(change, err)
	})
}

// edit runs work in a turn, and takes over what the editor saw.
func (m *monitor) edit(asked message.Asked, work func(context.Context, *editor) error, then func(error)) {
	m.settled = false
	e := &editor{self: m.self, client: m.client, name: m.name}
	entity.Turn(m.self, asked, func(ctx context.Context) (*sweep.Topic, error) {
		err := work(ctx, e)
		return e.lastLook(ctx), err
	}, func(seen *sweep.Topic, err error) {
		if seen != nil || e.accepted { // otherwise the turn learned nothing and changed nothing
			m.ownChange, m.suspect = time.Now(), nil
			m.showOwn(seen)
		}
		then(err)
	})
}

// showOwn makes the view agree with the journal after a turn, whatever the brokers show.
func (m *monitor) showOwn(seen *sweep.Topic) {
	switch journalled := known(m.self, m.name); {
	case journalled == nil:
		m.view, m.meter = nil, meter{}
	case seen != nil && seen.Err == nil && agree(journalled, shapeOf(seen.Topic, seen.Configs, journalled)):
		m.view = marked(m.self, observedView(seen, m.view, m.meter.current(seen)))
	case m.view == nil || m.lags.Possible(m.name):
		m.view = marked(m.self, rememberedView(m.name, *journalled, errLagging))
	}
}

var errLagging = message.Unavailable.Errorf("the brokers do not show the last change yet")

func (m *monitor) observe(seen *sweep.Topic) {
	m.trims = append(m.trims, seen.Trims...)
	if m.self.Busy() || seen.Began.Before(m.ownChange) {
		return
	}
	lagging := m.lags.Possible(m.name)
	m.settled = !lagging
	if seen.Err != nil && !errors.Is(seen.Err, message.NotFound) {
		m.suspect, m.view = nil, staleView(m.view, seen.Err)
		if errors.Is(seen.Err, sweep.ErrNotIncluded) && known(m.self, m.name) == nil {
			m.view = nil // it came and went between two sweeps
		}
		return
	}
	if len(m.self.OpenRequests()) > 0 {
		// Until the request has its outcome, a difference cannot be put down to anybody.
		m.show(seen)
		m.edit(nil, func(ctx context.Context, e *editor) error { return e.settle(ctx) }, func(error) {})
		return
	}
	journalled := known(m.self, m.name)
	shape := shapeOf(seen.Topic, seen.Configs, journalled)
	drafts := differences(m.self.Subject, journalled, shape)
	switch {
	case len(drafts) == 0:
		m.suspect = nil
		m.recordTrims(journalled)
	case lagging:
		return
	case configsCameIntoSight(journalled, shape):
		// Waiting for a second sweep would fold a change made in between into the baseline.
		learnt := *journalled
		learnt.Configs, m.suspect = shape.Configs, &sighting{shape}
		m.record(differences(m.self.Subject, journalled, &learnt))
	case m.suspect == nil || !agree(m.suspect.shape, shape):
		if m.suspect = (&sighting{shape}); shape == nil {
			m.view = staleView(m.view, seen.Err) // listed until a second sweep agrees
			return
		}
	default:
		m.record(drafts)
	}
	m.show(seen)
}

// record journals what a sweep has shown. After a failure, the next sweep shows it again.
func (m *monitor) record(drafts []event.Draft) {
	if baselined(m.self) {
		entity.Turn(m.self, nil, func(context.Context) (message.Done, error) {
			return message.Done{}, m.self.Record(drafts...)
		}, func(message.Done, error) {})
	}
}

func (m *monitor) show(seen *sweep.Topic) {
	if seen.Err != nil {
		m.view, m.meter = nil, meter{}
		return
	}
	m.view = marked(m.self, observedView(seen, m.view, m.meter.measure(seen)))
}

// marked adds what only the journal knows.
func marked(self *entity.Self, view *message.TopicView) *message.TopicView {
	view.OfProcessor = self.IsProcessorTopic(view.Name)
	return view
}
