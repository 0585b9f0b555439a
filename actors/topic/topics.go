// Package topic is the topics actor, which keeps the index and the policy, and a monitor per topic, which
// makes that topic's changes and journals those that others make.
package topic

import (
	"context"
	"maps"
	"math"
	"slices"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/samples"
	"loupe/journal/state"
)

// Spec describes an environment's topics actor.
func Spec(settings message.EnvironmentSettings, client *kafka.Client) entity.Spec {
	environment := settings.Name
	kin := entity.Kin[message.TopicView]{
		Subject: func(name string) event.Subject { return event.TopicSubject(environment, name) },
		Recover: func(self *entity.Self, name string, last *message.TopicView) entity.Member[message.TopicView] {
			return newMonitor(self, client, name, last)
		},
		Alike: listedAlike,
	}
	return entity.Spec{
		Name:    string(message.Topics),
		Subject: event.Subject{Environment: environment, Stream: "topics/" + environment},
		Recover: func(self *entity.Self) entity.Receiver {
			t := &topics{self: self, client: client, monitors: entity.NewFamily(self, kin), problem: sweep.ErrNotYet}
			t.sights = entity.SightsOf[*sight](t.monitors)
			t.recover()
			return t
		},
	}
}

type topics struct {
	self      *entity.Self
	client    *kafka.Client
	monitors  *entity.Family[message.TopicView]
	sights    *entity.Sights[*sight]
	clusterID string
	informed  bool  // the index has been whole, if only from the journal
	problem   error // with the last sweep
}

// recover lists the topics as the journal last saw them, which is all there is while Kafka is down.
func (t *topics) recover() {
	environment := entity.Slice(t.self, func(e state.Environment) state.Environment {
		return state.Environment{Cluster: e.Cluster, Topics: maps.Clone(e.Topics)}
	})
	t.clusterID, t.informed = environment.Cluster.ID, environment.Cluster.Baselined
	for name, known := range environment.Topics {
		t.monitors.Seed(name, marked(t.self, rememberedView(name, known, sweep.ErrNotYet)))
	}
}

func (t *topics) Receive(msg any) {
	switch m := msg.(type) {
	case *sweep.Delivery:
		t.take(m)
	case *message.ListTopics:
		m.Answer(t.list(m))
	case *message.GetTopic:
		m.Answer(t.get(m))
	case *message.ListConfigNames:
		m.Reply(configNames())
	case *message.GetTopicDefaults:
		t.getDefaults(m)
	case *message.GetPolicy:
		t.getPolicy(m)
	case *message.SetPolicy:
		t.setPolicy(m)
	case *message.RevertPolicy:
		t.revertPolicy(m)
	case *message.ListProposals:
		shown := slices.DeleteFunc(proposalsWith(t.self, m.Status), func(p event.Proposal) bool { return !canSee(m.Caller, p) })
		m.Reply(message.Cut(shown, m.Page))
	case *message.GetProposal:
		m.Answer(findProposal(t.self, m.Caller, m.ID))
	case *message.DecideProposal:
		if proposal, err := findProposal(t.self, m.Caller, m.ID); err != nil {
			m.Fail(err)
		} else {
			t.monitors.Send(proposal.Topic.Name, m)
		}
	case message.TopicCommand:
		if err := checkName(m.Topic()); err != nil {
			m.Fail(err)
			return
		}
		t.monitors.Send(m.Topic(), m)
	default:
		entity.Unexpected(m)
	}
}

func (t *topics) list(m *message.ListTopics) (none message.Paged[*message.TopicView], err error) {
	if err := m.Caller.RequireOnSome(message.ShowTopic); err != nil {
		return none, err
	} else if !t.informed {
		return none, t.problem
	}
	seen := t.sights.For(m.Caller, func() *sight { return newSight(m.Caller, t.monitors.All()) })
	return t.monitors.Page(seen.listFor(m, t.monitors.Get), m.Page), nil
}

func (t *topics) get(m *message.GetTopic) (*message.TopicView, error) {
	if err := m.Caller.Require(message.ShowTopic, m.Name); err != nil {
		return nil, err
	} else if view := t.monitors.Get(m.Name); view != nil {
		return view, nil
	} else if t.problem != nil {
		return nil, t.problem // it may have been created since
	}
	return nil, message.NoSuchTopic(m.Name)
}

func (t *topics) take(delivery *sweep.Delivery) {
	if delivery.Err != nil {
		t.deal(delivery)
		return
	}
	if t.clusterID != delivery.ClusterID {
		t.monitors.Disband()
		t.clusterID, t.informed, t.problem = delivery.ClusterID, false, sweep.ErrNotYet
	}
	if baselined(t.self) {
		t.deal(delivery)
		return
	}
	entity.Turn(t.self, delivery, func(context.Context) (message.Done, error) {
		if baselined(t.self) {
			return message.Done{}, nil
		}
		return message.Done{}, t.self.Record(baseline(t.self.Subject.Environment, delivery.Sweep)...)
	}, func(message.Done, error) {
		t.deal(delivery) // reads go on without the journal, and the next sweep tries again
	})
}

func baselined(self *entity.Self) bool {
	return entity.Slice(self, func(e state.Environment) bool { return e.Cluster.Baselined })
}

// baseline is one transaction, so that a crash cannot make half the topics look new.
func baseline(environment string, first *sweep.Sweep) (drafts []event.Draft) {
	for _, name := range slices.Sorted(maps.Keys(first.Topics)) {
		if seen := first.Topics[name]; seen.Err == nil {
			found := event.Change[event.Topic]{After: shapeOf(seen.Topic, seen.Configs, nil)}
			drafts = append(drafts, event.TopicBaselined.New(event.TopicSubject(environment, name), event.Loupe, found))
		}
	}
	return append(drafts, event.ClusterBaselined.New(event.ClusterSubject(environment), event.Loupe, event.Baseline{Topics: len(drafts)}))
}

func (t *topics) deal(delivery *sweep.Delivery) {
	lagsOf(t.self).End(delivery.Began, func(string) bool { return false }) // one broker that agrees does not speak for the rest
	unknown := &sweep.Topic{Window: delivery.Window, Topic: kafka.Topic{Err: delivery.Unknown()}}
	entity.Deal(t.monitors, delivery.Topics, unknown, func() {
		t.problem, t.informed = delivery.Err, t.informed || delivery.Err == nil
		rates := make(samples.Readings, len(t.monitors.All()))
		for _, view := range t.monitors.All() {
			if view.Rate != nil && !view.Stale() {
				rates[samples.Series{Metric: samples.Rate, Topic: view.Name, TopicID: view.ID}] = int64(math.Round(*view.Rate * 1000))
			}
		}
		delivery.Reply(rates)
	})
}
