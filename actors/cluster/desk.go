package cluster

import (
	"context"
	"slices"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

// patience is how long a turn waits for all brokers to show the same thing.
const patience = 3 * time.Second

// desk is what the actors for ACLs, quotas and brokers share. Each looks after all the streams
// of one kind, and takes its turns apart from the sweeps. Nothing in it changes, so work may use it.
type desk struct {
	self     *entity.Self
	client   *kafka.Client
	kind     string
	interval time.Duration
}

// clerk is an actor that sits at a desk.
type clerk interface {
	entity.Receiver
	operations() []entity.Settler
}

func deskSpec(config Config, kind string, seat func(desk) clerk) entity.Spec {
	name, environment := kind+"s", config.Settings.Name
	return entity.Spec{
		Name:    name,
		Subject: event.Subject{Environment: environment, Stream: name + "/" + environment},
		Recover: func(self *entity.Self) entity.Receiver {
			d := desk{self: self, client: config.Client, kind: kind, interval: config.Settings.PollInterval}
			c := seat(d)
			d.keepSettling(c.operations())
			return c
		},
	}
}

func (d desk) environment() string { return d.self.Subject.Environment }

// keepSettling gives outcomes to the requests that a crash or a time-out leaves open.
func (d desk) keepSettling(operations []entity.Settler) {
	later := func() { d.self.After(d.interval, func() { d.keepSettling(operations) }) }
	open := d.self.OpenInEnvironment(func(e event.Event) bool { return e.Kind() == d.kind })
	if len(open) == 0 || d.self.Busy() {
		later()
		return
	}
	entity.Turn(d.self, nil, func(ctx context.Context) (message.Done, error) {
		for _, request := range open {
			_ = entity.Settle(ctx, d.self.About(request.Subject()), operations...) // what stays open is tried again
		}
		return message.Done{}, nil
	}, func(message.Done, error) { later() })
}

// begin settles a stream's earlier requests, and returns the Self on which to perform the next.
func (d desk) begin(ctx context.Context, subject event.Subject, operations []entity.Settler) (*entity.Self, error) {
	about := d.self.About(subject)
	return about, entity.Settle(ctx, about, operations...)
}

// read answers a question from Kafka, beside any turn. Its work leaves out what the caller may not see.
func read[R any](d desk, asked message.Asked, call *message.Call[R], needs message.Permission, work func(context.Context) (R, error)) {
	if err := call.Caller.RequireOnSome(needs); err != nil {
		call.Fail(err)
		return
	}
	entity.Go(d.self, asked, work, call.Answer)
}

// change answers a command in a turn.
func change[R any](d desk, asked message.Asked, call *message.Call[R], work func(context.Context) (R, error)) {
	if err := call.Caller.Require(message.ManageKafkaSettings); err != nil {
		call.Fail(err)
		return
	}
	entity.Turn(d.self, asked, work, call.Answer)
}

// toRunBrokers is needed for a change to the brokers themselves, which reaches every topic on them.
const toRunBrokers = message.ManageKafkaSettings | message.ShowTopic

// order is who wants a change, and on which stream.
type order struct {
	about  *entity.Self
	user   string
	dryRun bool
}

// carryOut makes a change. In a dry run it journals nothing, and call must only validate.
func carryOut[T any](ctx context.Context, o order, operation entity.Operation[T], before, intended *T, call func(context.Context) error) (message.Plan[T], error) {
	plan := message.Plan[T]{Changes: true, Before: before, After: intended}
	if !o.dryRun {
		return plan, operation.Perform(ctx, o.about, o.user, before, intended, call)
	}
	return plan, call(ctx)
}

// opinions asks each broker that answers how it sees a thing. It gives at least one, or an error.
type opinions[V any] func(context.Context) ([]V, error)

// until asks again, at a falling pace, until enough says so, the asking fails or patience ends.
func (ask opinions[V]) until(ctx context.Context, enough func([]V) bool) (bool, error) {
	deadline := time.Now().Add(patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		heard, err := ask(ctx)
		if err != nil {
			return false, err
		} else if done := enough(heard); done || time.Now().After(deadline) {
			return done, nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return false, message.Unavailable.Errorf("%w", context.Cause(ctx))
		}
	}
}

// agreed returns what all brokers show. A broker that is behind must not supply a "before".
func (ask opinions[V]) agreed(ctx context.Context, same func(a, b V) bool) (view V, err error) {
	unanimous, err := ask.until(ctx, func(heard []V) bool {
		view = heard[0]
		return !slices.ContainsFunc(heard, func(other V) bool { return !same(view, other) })
	})
	if err == nil && !unanimous {
		err = errDisagreement
	}
	return view, err
}

// judged waits until all brokers show a change, so that the caller can use it through any of them.
// One that shows it is proof enough: the others are only behind.
func judged[V, T any](ctx context.Context, ask opinions[V], judge func(V) entity.Finding[T]) (finding entity.Finding[T], err error) {
	_, err = ask.until(ctx, func(heard []V) bool {
		everywhere := true
		for _, view := range heard {
			found := judge(view)
			everywhere = everywhere && found.Outcome == event.Succeeded
			if finding.Outcome != event.Succeeded {
				finding = found
			}
		}
		return everywhere
	})
	if finding.Outcome == event.Succeeded {
		err = nil
	}
	return finding, err
}

// verdict is the finding on a change of which all was applied, or nothing was touched, or neither.
func verdict[T any](applied, untouched bool, after *T) entity.Finding[T] {
	if applied {
		return entity.Finding[T]{Outcome: event.Succeeded, After: after}
	} else if untouched {
		return entity.Finding[T]{Outcome: event.Failed}
	}
	return entity.Finding[T]{Outcome: event.Unknown}
}

// checkLength refuses what a request to Kafka cannot carry.
func checkLength(field, value string) error {
	if len(value) > kafka.MaxStringBytes {
		return message.Invalid.Errorf("%.80s is longer than the %d bytes that Kafka allows", field, kafka.MaxStringBytes)
	}
	return nil
}
