package processor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

const (
	// leavePatience is how long a deletion waits for the workers to leave the group. Then it goes on in the background.
	leavePatience = 10 * time.Second
	leavePause    = 100 * time.Millisecond
	// stepsPatience bounds a change of several steps, which goes on when its client leaves.
	stepsPatience = 5 * time.Minute
)

type finding = entity.Finding[event.Processor]

// settle takes back a creation that was interrupted, and finishes such a deletion. It belongs in a turn.
func (p *processor) settle(ctx context.Context) error {
	open := p.self.OpenRequests()
	if len(open) == 0 {
		return nil
	}
	user := open[0].User // no request is made while another is open
	return entity.Settle(ctx, p.self,
		entity.Operation[event.Processor]{Action: event.CreateProcessor, Look: func(ctx context.Context, request event.Request[event.Processor]) (finding, error) {
			return finding{Outcome: event.Failed}, p.clearAway(ctx, user, request.Intended.Layout)
		}},
		entity.Operation[event.Processor]{Action: event.DeleteProcessor, Look: func(ctx context.Context, _ event.Request[event.Processor]) (finding, error) {
			stored, _ := p.stored()
			return finding{Outcome: event.Succeeded}, p.dismantle(ctx, user, stored)
		}})
}

func (p *processor) delete(ctx context.Context, user string, stored state.Processor) error {
	if stored.Deleting {
		return p.settle(ctx)
	}
	return entity.Unobservable(event.DeleteProcessor).Perform(ctx, p.self.About(p.subject(stored.Processor)), user, &stored.Processor, nil, func(ctx context.Context) error {
		if err := p.dismantle(ctx, user, stored); err != nil {
			return unfinished(err)
		}
		return nil
	})
}

// unfinished hides a step's refusal from Perform, for which it would prove that nothing has changed.
func unfinished(err error) error { return errors.New(err.Error()) }

func (p *processor) dismantle(ctx context.Context, user string, stored state.Processor) error {
	ctx, cancel := context.WithTimeout(ctx, stepsPatience)
	defer cancel()
	if d, err := p.deploymentOf(stored); err != nil {
		p.self.Log().Warn("a deleted processor's deployment is left behind", "processor", p.name, "error", err)
	} else if err := d.remove(ctx, stored); err != nil {
		return fmt.Errorf("remove the runners: %w", err)
	}
	return p.clearAway(ctx, user, stored.Layout)
}

// clearAway deletes the group first, which proves that no runner uses the internal topics any more.
func (p *processor) clearAway(ctx context.Context, user string, layout event.ProcessorLayout) error {
	if err := p.unlessGone(p.deleteGroup(ctx, user, layout.Group)); err != nil {
		return fmt.Errorf("delete the group: %w", err)
	}
	for _, topic := range layout.Internal {
		_, err := ask(ctx, p, p.steward(user), &message.DeleteTopic{OnTopic: message.OnTopic{Name: topic.Name, ForProcessor: true}})
		if err := p.unlessGone(err); err != nil {
			return fmt.Errorf("delete topic %q: %w", topic.Name, err)
		}
	}
	return nil
}

// unlessGone also passes over what Kafka will never let us delete, or the processor would stay for ever.
func (p *processor) unlessGone(err error) error {
	switch kind := message.KindOf(err); {
	case kind == message.NotFound:
	case (kind == message.Forbidden || kind == message.Invalid) && p.self.Writable() == nil:
		p.self.Log().Warn("part of a processor is left behind in Kafka", "processor", p.name, "error", err)
	default:
		return err
	}
	return nil
}

func (p *processor) deleteGroup(ctx context.Context, user, id string) error {
	for deadline := time.Now().Add(leavePatience); ; {
		group, err := p.Client.Group(ctx, id)
		if err != nil {
			return err
		} else if !group.Active() {
			_, err := ask(ctx, p, p.steward(user), &message.DeleteGroup{OnGroup: message.OnGroup{ID: id}})
			return err
		} else if time.Now().After(deadline) {
			return message.Unavailable.Errorf("workers are still members of group %q", id)
		}
		select {
		case <-time.After(leavePause):
		case <-ctx.Done():
			return message.Unavailable.Errorf("%w", context.Cause(ctx))
		}
	}
}
