// Package cluster is the cluster actor, which knows whether an environment's Kafka is reachable
// and is the one that the journal describes, and its children: the poller, which sweeps it,
// the prober of its services, the reader of its gauges, and for each of its ACLs, quotas
// and brokers an actor and a lookout.
package cluster

import (
	"context"
	"errors"
	"maps"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/samples"
	"loupe/journal/state"
)

// readerPatience is how long a sweep waits for an actor to take it, should that be restarting.
const readerPatience = 10 * time.Second

// readers are the actors that get every sweep. The rules judge what the others make of it.
var readers = []message.Addressee{message.Topics, message.Groups, message.Rules}

// Config is what the cluster actor works with.
type Config struct {
	Settings   message.EnvironmentSettings
	BatchBytes int64
	Client     *kafka.Client
	Samples    *samples.Store
	// Swept is called after each sweep, failed or not, has reached its readers, once the
	// lookouts have had their first read.
	Swept func()
}

// Spec describes an environment's cluster actor.
func Spec(config Config) entity.Spec {
	return entity.Spec{
		Name:    string(message.Cluster),
		Subject: event.ClusterSubject(config.Settings.Name),
		Recover: func(self *entity.Self) entity.Receiver {
			c := &cluster{self: self, config: config}
			c.view = message.ClusterView{Condition: message.Starting, ID: c.known().ID}
			config.Client.Pin(c.view.ID)
			c.poller = self.Spawn(pollerSpec(config))
			c.acls = self.Spawn(deskSpec(config, "acl", func(d desk) clerk { return acls{d} }))
			c.quotas = self.Spawn(deskSpec(config, "quota", func(d desk) clerk { return quotas{d} }))
			c.brokers = self.Spawn(deskSpec(config, "broker", func(d desk) clerk { return brokers{d} }))
			c.prober, c.gauges = self.Spawn(proberSpec(config)), self.Spawn(gaugesSpec(config))
			for _, lookout := range lookoutSpecs(config, func() { self.Do(c.lookoutTried) }) {
				self.Spawn(lookout)
				c.untried++
			}
			return c
		},
	}
}

type cluster struct {
	self   *entity.Self
	config Config
	poller entity.Ref
	view   message.ClusterView
	unread sweep.Unread // what view.Gaps counts
	// accepting holds callers until a sweep of their cluster has filled the indexes.
	accepting []*message.AcceptCluster

	acls, quotas, brokers entity.Ref
	untried               int // the lookouts whose first read is under way
	// These are told of every sweep, and nothing waits for them.
	prober, gauges entity.Ref
}

func (c *cluster) known() state.Cluster {
	return entity.Slice(c.self, func(e state.Environment) state.Cluster { return e.Cluster })
}

func (c *cluster) Receive(msg any) {
	switch m := msg.(type) {
	case *sweep.Delivery:
		if m.Addressee == message.Cluster {
			c.take(m)
		} else {
			c.pass(m, c.self.Sibling(m.Addressee))
		}
	case *message.GetCluster:
		m.Answer(c.viewFor(m.Caller))
	case *message.AcceptCluster:
		c.accept(m)
	case message.ACLQuestion:
		c.pass(m, c.acls)
	case message.QuotaQuestion:
		c.pass(m, c.quotas)
	case message.BrokerQuestion:
		c.pass(m, c.brokers)
	case message.ServiceQuestion:
		c.pass(m, c.prober)
	case *message.GetGauges:
		c.pass(m, c.gauges)
	default:
		entity.Unexpected(m)
	}
}

func (c *cluster) pass(asked message.Asked, child entity.Ref) {
	c.self.Owe(asked) // a child that is stopped drops its mailbox in silence
	child.Put(asked)
}

func (c *cluster) take(delivery *sweep.Delivery) {
	previous := c.view
	c.prober.Tell(delivery.Sweep)
	c.gauges.Tell(delivery.Sweep)
	entity.Turn(c.self, delivery, func(ctx context.Context) (message.ClusterView, error) {
		known := c.known()
		view := viewAfter(previous, known, delivery.Sweep)
		if delivery.Err == nil && known.ID == "" {
			c.config.Client.Pin(delivery.ClusterID)
		}
		c.report(previous, view)
		// The journal logs its own failure, and the next sweep finds the same news.
		_ = c.self.Record(news(c.self.Subject, known, previous, view)...)
		view.RulesTook = c.distribute(ctx, delivery.Sweep)[message.Rules]
		return view, nil
	}, func(view message.ClusterView, err error) {
		if err == nil {
			if c.view = view; delivery.Err == nil {
				c.unread = delivery.Unread
			}
			c.announce()
			c.answerAccepting()
		}
		delivery.Answer(nil, err)
	})
}

func (c *cluster) lookoutTried() {
	c.untried--
	c.announce()
}

// announce waits for the lookouts, so that a change made once Loupe is ready is not taken for the baseline.
func (c *cluster) announce() {
	if c.untried == 0 && c.view.Sweeps > 0 {
		c.config.Swept()
	}
}

func viewAfter(view message.ClusterView, known state.Cluster, s *sweep.Sweep) message.ClusterView {
	view.Sweeps, view.SweepTook, view.SweepRequests, view.Gaps = view.Sweeps+1, time.Since(s.Began), s.Requests, s.Gaps
	if s.Err == nil {
		view.Freshness, view.Condition, view.ID, view.Replacement, view.Brokers = s.Freshness(), message.Connected, s.ClusterID, "", s.Brokers
		return view
	}
	view.FailedSweeps, view.Problem, view.Condition, view.Replacement = view.FailedSweeps+1, s.Err.Error(), message.Unreachable, ""
	if wrong, ok := errors.AsType[*kafka.WrongClusterError](s.Err); ok && wrong.Found != known.ID {
		view.Condition, view.Replacement = message.Replaced, wrong.Found
	}
	return view
}

// news returns what the journal has yet to learn. Bad news needs two sweeps that agree.
func news(subject event.Subject, known state.Cluster, previous, view message.ClusterView) (drafts []event.Draft) {
	twice := previous.Condition == view.Condition && previous.Replacement == view.Replacement
	switch view.Condition {
	case message.Connected:
		if known.Lost {
			drafts = append(drafts, event.ClusterRecovered.New(subject, event.Loupe, struct{}{}))
		}
		if known.ID == "" && view.ID != "" || known.Replacement != "" {
			drafts = append(drafts, event.ClusterIdentified.New(subject, event.Loupe, event.ClusterIdentity{ClusterID: view.ID, Previous: known.Replacement}))
		}
	case message.Unreachable:
		if twice && !known.Lost {
			drafts = append(drafts, event.ClusterLost.New(subject, event.Loupe, event.Outage{Reason: view.Problem}))
		}
	case message.Replaced:
		if twice && known.Replacement != view.Replacement {
			drafts = append(drafts, event.ClusterReplaced.New(subject, event.External, event.ClusterIdentity{ClusterID: view.Replacement, Previous: known.ID}))
		}
	case message.Starting:
	}
	return drafts
}

func (c *cluster) report(previous, view message.ClusterView) {
	log := c.self.Log()
	switch {
	case previous.Condition == view.Condition:
	case view.Condition == message.Connected:
		log.Info("watching Kafka", "cluster", view.ID, "brokers", len(view.Brokers))
	case view.Condition == message.Replaced:
		log.Error("the environment is stopped", "reason", view.Problem)
	default:
		log.Warn("Kafka is unreachable; serving what is known and retrying", "reason", view.Problem)
	}
	if gaps := view.Gaps; gaps.Any() && !previous.Gaps.Any() {
		log.Warn("part of Kafka cannot be read", "brokers", gaps.Brokers, "partitions", gaps.Partitions, "groups", gaps.Groups)
	} else if previous.Gaps.Any() && !gaps.Any() && view.Condition == message.Connected {
		log.Info("all of Kafka can be read again")
	}
}

// distribute hands the sweep to its readers, and what they measured to the samples. It returns
// how long each reader took.
func (c *cluster) distribute(ctx context.Context, s *sweep.Sweep) map[message.Addressee]time.Duration {
	all, took := make(samples.Readings, len(s.Topics)+2*len(s.Groups)), make(map[message.Addressee]time.Duration)
	for _, reader := range readers {
		if reader == message.Groups && s.Lags != nil {
			maps.Copy(all, s.Lags)
			continue
		}
		began := time.Now()
		maps.Copy(all, deliver(ctx, reader, s, c.self.Sibling(reader)))
		took[reader] = time.Since(began)
	}
	if ctx.Err() != nil {
		return took
	}
	if err := c.config.Samples.Record(c.config.Settings.Name, s.At, all); err != nil {
		c.self.Log().Warn("a minute of lag and rate history is lost", "error", err)
	}
	return took
}

// deliver returns nil if the reader fails. Then it has crashed, which is logged, and it gets the next sweep.
func deliver(ctx context.Context, reader message.Addressee, s *sweep.Sweep, via entity.Ref) samples.Readings {
	ctx, cancel := context.WithTimeout(ctx, readerPatience)
	defer cancel()
	readings, _ := message.Ask(ctx, message.Server, &sweep.Delivery{Addressee: reader, Sweep: s}, via.Put)
	return readings
}
