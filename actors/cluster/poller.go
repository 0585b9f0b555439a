package cluster

import (
	"context"
	"maps"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/sweep"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/samples"
	"loupe/journal/state"
)

// sweepNow asks the poller not to wait out its interval.
type sweepNow struct{}

// poller schedules a sweep only when the last has reached every index, so however slow Kafka
// or the other actors are, no mailbox grows.
type poller struct {
	self     *entity.Self
	sweeper  *sweep.Sweeper
	interval time.Duration
	wake     func() // cancels the wait; nil during a sweep
	hurry    bool
}

func pollerSpec(config Config) entity.Spec {
	return entity.Spec{
		Name:    "poller",
		Subject: event.ClusterSubject(config.Settings.Name),
		Recover: func(self *entity.Self) entity.Receiver {
			interval := config.Settings.PollInterval
			p := &poller{self: self, interval: interval, sweeper: sweep.New(config.Client, interval, config.BatchBytes)}
			p.sweep()
			return p
		},
	}
}

func (p *poller) Receive(msg any) {
	if _, ok := msg.(sweepNow); !ok {
		entity.Unexpected(msg)
	}
	if p.hurry = true; p.wake != nil {
		p.wake()
		p.sweep()
	}
}

func (p *poller) sweep() {
	p.wake, p.hurry = nil, false
	began := time.Now()
	entity.Go(p.self, nil, func(ctx context.Context) (message.Done, error) {
		s := p.sweeper.Sweep(ctx, p.expected(), func(early *sweep.Sweep) samples.Readings {
			return deliver(ctx, message.Groups, early, p.self.Parent())
		})
		if ctx.Err() != nil {
			return message.Done{}, nil // a sweep cut short by a shutdown says nothing about Kafka
		}
		_, err := message.Ask(ctx, message.Server, &sweep.Delivery{Addressee: message.Cluster, Sweep: s}, p.self.Parent().Put)
		return message.Done{}, err
	}, func(message.Done, error) {
		// A cluster that needs the whole interval still gets a rest.
		pause := max(p.interval-time.Since(began), p.interval/4)
		if p.hurry {
			pause = 0
		}
		p.wake = p.self.After(pause, p.sweep)
	})
}

func (p *poller) expected() sweep.Expected {
	expected := entity.Slice(p.self, func(e state.Environment) sweep.Expected {
		return sweep.Expected{Topics: slices.Collect(maps.Keys(e.Topics)), Groups: slices.Collect(maps.Keys(e.Groups))}
	})
	// A topic whose creation is in doubt needs its monitor too.
	for _, open := range p.self.OpenInEnvironment(func(e event.Event) bool { return e.Kind() == "topic" }) {
		expected.Topics = append(expected.Topics, open.Name())
	}
	return expected
}
