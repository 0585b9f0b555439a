package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/jmx"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
)

// How many poll intervals lie between two readings. To list its log directories, a broker goes
// through every partition that it holds.
const (
	jmxPolls      = 3
	protocolPolls = 6
	diskPolls     = 30
)

// gauges reads what a sweep does not. A sweep only prompts it, and no reading waits for another.
type gauges struct {
	self    *entity.Self
	meters  []*meter
	view    message.Gauges
	brokers []message.Broker // of the last sweep; none if it failed
	silent  int              // how many of them did not answer
}

// meter makes one kind of reading, one at a time.
type meter struct {
	every time.Duration
	// read runs outside the actor, under its clients' time-outs, and returns the change to the view.
	read func(context.Context, *sweep.Sweep) func(*message.Gauges)
	due  time.Time
	busy bool
}

func gaugesSpec(config Config) entity.Spec {
	return entity.Spec{
		Name:    "gauges",
		Subject: event.Subject{Environment: config.Settings.Name, Stream: "gauges/" + config.Settings.Name},
		Recover: func(self *entity.Self) entity.Receiver {
			g := &gauges{self: self, meters: kafkaMeters(config)}
			if config.Settings.JMX.Configured() {
				g.meters = append(g.meters, jmxMeter(self, config.Settings))
			}
			return g
		},
	}
}

func kafkaMeters(config Config) []*meter {
	client, poll := config.Client, config.Settings.PollInterval
	return []*meter{
		{read: func(ctx context.Context, _ *sweep.Sweep) func(*message.Gauges) {
			led := message.Measured(client.HasController(ctx))
			return func(view *message.Gauges) { view.Led = led }
		}},
		{every: protocolPolls * poll, read: func(ctx context.Context, _ *sweep.Sweep) func(*message.Gauges) {
			protocols := client.Protocols(ctx)
			return func(view *message.Gauges) { view.Protocols = protocols }
		}},
		{every: diskPolls * poll, read: func(ctx context.Context, s *sweep.Sweep) func(*message.Gauges) {
			brokers, byName := client.DiskBytes(ctx)
			topics := make(map[message.TopicKey]int64, len(byName))
			for name, bytes := range byName {
				if topic := s.Topics[name]; topic != nil {
					topics[message.TopicKey{Name: name, ID: topic.ID.String()}] = bytes
				}
			}
			return func(view *message.Gauges) { view.DiskBytes, view.TopicBytes = brokers, topics }
		}},
	}
}

func jmxMeter(self *entity.Self, settings message.EnvironmentSettings) *meter {
	reader := jmx.NewReader(settings.JMX)
	self.OnEnd(reader.Close)
	return &meter{
		every: cmp.Or(settings.JMX.Interval, jmxPolls*settings.PollInterval),
		read: func(ctx context.Context, s *sweep.Sweep) func(*message.Gauges) {
			metrics := reader.Read(ctx, s.Brokers)
			return func(view *message.Gauges) { view.JMX = metrics }
		},
	}
}

func (g *gauges) Receive(msg any) {
	switch m := msg.(type) {
	case *sweep.Sweep:
		g.take(m)
	case *message.GetGauges:
		view := g.view
		m.Reply(&view)
	default:
		entity.Unexpected(m)
	}
}

func (g *gauges) take(s *sweep.Sweep) {
	changed := !slices.Equal(g.brokers, s.Brokers)
	if g.brokers = s.Brokers; changed {
		g.view = message.Gauges{} // after an outage or a broker's restart, old readings prove nothing
	}
	returned := len(s.Silent) < g.silent
	g.silent = len(s.Silent)
	for _, m := range g.meters {
		if changed || returned {
			m.due = time.Time{}
		}
		if s.Err == nil && !m.busy && !s.Began.Before(m.due) {
			g.start(m, s)
		}
	}
}

func (g *gauges) start(m *meter, s *sweep.Sweep) {
	m.busy, m.due = true, s.Began.Add(m.every)
	entity.Go(g.self, nil, func(ctx context.Context) (func(*message.Gauges), error) {
		return m.read(ctx, s), nil
	}, func(apply func(*message.Gauges), err error) {
		if m.busy = false; err == nil && slices.Equal(g.brokers, s.Brokers) {
			apply(&g.view)
		}
	})
}
