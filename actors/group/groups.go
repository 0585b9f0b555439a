// Package group is the groups actor, which keeps the index, and a tracker per consumer group,
// which works out that group's lag, journals its status and makes its changes.
package group

import (
	"context"
	"maps"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/samples"
	"loupe/journal/state"
)

// Spec describes an environment's groups actor. window is how much of a group's past decides its status.
func Spec(environment string, client *kafka.Client, window time.Duration, store *samples.Store) entity.Spec {
	commits := &ledger{store: store, client: client}
	kin := entity.Kin[message.GroupView]{
		Subject: func(id string) event.Subject { return event.GroupSubject(environment, id, nil) },
		Recover: func(self *entity.Self, id string, last *message.GroupView) entity.Member[message.GroupView] {
			return newTracker(self, client, commits, id, window, last)
		},
		Alike: readSameTopics,
	}
	return entity.Spec{
		Name:    string(message.Groups),
		Subject: event.Subject{Environment: environment, Stream: "groups/" + environment},
		Recover: func(self *entity.Self) entity.Receiver {
			g := &groups{self: self, ledger: commits, trackers: entity.NewFamily(self, kin), problem: sweep.ErrNotYet}
			g.sights = entity.SightsOf[[]string](g.trackers)
			g.trackers.OnRegroup(func() { g.byTopic = nil })
			g.recover()
			return g
		},
	}
}

type groups struct {
	self      *entity.Self
	ledger    *ledger
	trackers  *entity.Family[message.GroupView]
	byTopic   map[string][]string // the ids of its readers; nil until it is next asked for
	sights    *entity.Sights[[]string]
	clusterID string
	informed  bool  // the index has been whole, if only from the journal
	problem   error // why the last sweep may have missed a group
	blind     bool  // the ledger's last review failed

	confirming bool // coordinators are being asked whether they have caught up
	waiting    bool // some had not, the last time
}

func (g *groups) recover() {
	environment := entity.Slice(g.self, func(e state.Environment) state.Environment {
		return state.Environment{Cluster: e.Cluster, Groups: maps.Clone(e.Groups)}
	})
	g.clusterID, g.informed = environment.Cluster.ID, environment.Cluster.Baselined
	// A change in doubt needs its tracker, even if the group is gone.
	for _, open := range openChanges(g.self) {
		g.trackers.Seed(open.Name(), nil)
	}
	for id, known := range environment.Groups {
		view := &message.GroupView{Freshness: message.Freshness{Problem: sweep.ErrNotYet.Error()}, ID: id, Status: known.Status}
		for _, topic := range known.Topics {
			view.Topics = append(view.Topics, message.TopicLag{Topic: topic})
		}
		g.trackers.Seed(id, view)
	}
}

func (g *groups) Receive(msg any) {
	switch m := msg.(type) {
	case *sweep.Delivery:
		g.take(m)
	case *message.ListGroups:
		m.Answer(g.list(m))
	case *message.GroupsByTopic:
		m.Reply(g.readers(m))
	case *message.GetGroup:
		m.Answer(g.get(m))
	case message.GroupCommand:
		if err := admit(m); err != nil {
			m.Fail(err)
		} else {
			g.trackers.Send(m.Command().ID, m)
		}
	default:
		entity.Unexpected(m)
	}
}

func (g *groups) list(m *message.ListGroups) (none message.Paged[*message.GroupView], err error) {
	if m.Topic == "" {
		err = m.Caller.Require(message.ViewKafkaConsumers)
	} else {
		err = m.Caller.RequireOnTopic(m.Topic, message.ViewKafkaConsumers)
	}
	switch {
	case err != nil:
		return none, err
	case !g.informed:
		return none, g.problem
	case m.Topic != "":
		return g.page(m.Caller, g.readersOf(m.Topic, m.Caller), m.Page), nil
	}
	ids := g.sights.For(m.Caller, func() []string { return idsShownTo(m.Caller, g.trackers.All()) })
	return g.page(m.Caller, ids, m.Page), nil
}

// page takes the ids of groups that the caller sees.
func (g *groups) page(caller message.Caller, ids []string, page message.Page) message.Paged[*message.GroupView] {
	views := g.trackers.Page(ids, page)
	for i, view := range views.Items {
		views.Items[i] = shownTo(caller, view)
	}
	return views
}

func (g *groups) readers(m *message.GroupsByTopic) message.Readers {
	if err := m.Caller.Require(message.ViewKafkaConsumers); err != nil {
		return message.Readers{Problem: err.Error()}
	}
	topics := m.Only
	if topics == nil {
		topics = slices.Collect(maps.Keys(g.readersByTopic()))
	}
	readers := message.Readers{ByTopic: make(map[string][]*message.GroupView, len(topics))}
	for _, topic := range topics {
		if ids := g.readersOf(topic, m.Caller); ids != nil {
			readers.ByTopic[topic] = g.page(m.Caller, ids, message.Page{}).Items
		}
	}
	if g.problem != nil {
		readers.Problem = g.problem.Error()
	}
	return readers
}

func (g *groups) get(m *message.GetGroup) (*message.GroupView, error) {
	if err := m.Caller.Require(message.ViewKafkaConsumers); err != nil {
		return nil, err
	} else if view := shownTo(m.Caller, g.trackers.Get(m.ID)); view != nil {
		return view, nil
	} else if g.problem != nil {
		return nil, g.problem
	}
	return nil, message.NoSuchGroup(m.ID)
}

func (g *groups) take(delivery *sweep.Delivery) {
	if delivery.Err == nil && g.clusterID != delivery.ClusterID {
		g.trackers.Disband()
		g.clusterID, g.informed, g.problem = delivery.ClusterID, false, sweep.ErrNotYet
	}
	unknown := &sweep.Group{Window: delivery.Window, Group: kafka.Group{Err: delivery.Unknown()}}
	entity.Deal(g.trackers, delivery.Groups, unknown, func() {
		if g.problem = delivery.Err; g.problem == nil {
			g.informed, g.problem = true, delivery.GroupsErr
		}
		g.review(delivery, g.readings())
	})
}

// review looks for rewinds, and then answers the delivery.
func (g *groups) review(delivery *sweep.Delivery, readings samples.Readings) {
	if delivery.Err != nil {
		g.ledger.interrupted.Store(true)
		delivery.Reply(readings)
		return
	}
	entity.Turn(g.self, delivery, func(ctx context.Context) ([]*sweep.Group, error) {
		return g.ledger.review(ctx, g.self, delivery.Sweep)
	}, func(unconfirmed []*sweep.Group, err error) {
		g.confirm(unconfirmed)
		if err != nil && !g.blind {
			g.self.Log().Warn("offsets that others rewind may be missed for now", "error", err)
		}
		g.blind = err != nil
		delivery.Reply(readings)
	})
}

func (g *groups) readersOf(topic string, caller message.Caller) []string {
	if !caller.CanSeeTopic(topic) {
		return nil
	}
	return g.readersByTopic()[topic]
}

func (g *groups) readersByTopic() map[string][]string {
	if g.byTopic == nil {
		g.byTopic = make(map[string][]string)
		for _, view := range g.trackers.All() {
			for _, t := range view.Topics {
				g.byTopic[t.Topic] = append(g.byTopic[t.Topic], view.ID)
			}
		}
	}
	return g.byTopic
}

func (g *groups) readings() samples.Readings {
	readings := make(samples.Readings, 2*len(g.trackers.All()))
	for _, view := range g.trackers.All() {
		if view.Stale() {
			continue
		}
		for _, t := range view.Topics {
			if t.Lag.Whole() {
				series := samples.Series{Metric: samples.Lag, Topic: t.Topic, TopicID: t.TopicID, Group: view.ID}
				readings[series] = t.Lag.Total
				series.Metric = samples.LagMillis
				readings[series] = t.Lag.Age.Duration.Milliseconds()
			}
		}
	}
	return readings
}
