package cluster

import (
	"context"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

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

// checkLength refuses what a request to Kafka cannot carry.
func checkLength(field, value string) error {
	if len(value) > kafka.MaxStringBytes {
		return message.Invalid.Errorf("%.80s is longer than the %d bytes that Kafka allows", field, kafka.MaxStringBytes)
	}
	return nil
}
