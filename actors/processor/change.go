package processor

import (
	"cmp"
	"context"
	"fmt"

	"loupe/actors/message"
	"loupe/journal/event"
)

// mostRunners is far more than a machine has use for. Each has its own connections and buffers.
const mostRunners = 64

func checkRunners(runners int64) error {
	if runners < 0 || runners > mostRunners {
		return message.Invalid.Errorf("runners must be from 0 to %d, not %d", mostRunners, runners)
	}
	return nil
}

func mayManage(caller message.Caller, p event.Processor) error {
	return caller.Require(message.ManageSQLProcessors|message.ShowTopic, p.Layout.Topics()...)
}

// mayRun is for whoever sets runners to work, or is one.
func mayRun(caller message.Caller, p event.Processor) error {
	return cmp.Or(mayManage(caller, p), caller.RequireOnSources(p))
}

// change belongs in a turn.
func (p *processor) change(ctx context.Context, m *message.ChangeProcessor) (plan message.Plan[message.ProcessorView], err error) {
	before, err := p.storedAs(m.ID)
	may := mayManage
	if m.Action == message.ResumeProcessor || m.Action == message.ScaleProcessor {
		may = mayRun
	}
	if err != nil {
		return plan, err
	} else if err := cmp.Or(may(m.Caller, before.Processor), p.self.WritableUnless(m.DryRun)); err != nil {
		return plan, err
	}
	plan.Before = viewOf(before).ShownTo(m.Caller)
	if m.Action == message.DeleteProcessor {
		if plan.Changes = true; m.DryRun {
			return plan, nil
		}
		return plan, p.delete(ctx, m.Caller.User, before)
	} else if before.Deleting {
		return plan, message.Conflict.Errorf("processor %q is being deleted", p.name)
	}
	after, happened := before, event.ProcessorScaled
	switch m.Action {
	case message.PauseProcessor:
		after.Paused, happened = true, event.ProcessorPaused
	case message.ResumeProcessor:
		after.Paused, after.Failure, happened = false, "", event.ProcessorResumed
	default:
		after.Runners = m.Runners
	}
	change := event.Change[event.ProcessorRun]{Outcome: event.Succeeded, Before: runOf(before.Processor), After: runOf(after.Processor)}
	plan.After, plan.Changes = viewOf(after).ShownTo(m.Caller), *change.Before != *change.After || before.Failure != after.Failure
	if err := checkRunners(after.Runners); err != nil || m.DryRun || !plan.Changes {
		return plan, err
	}
	if after.Runs() && len(before.Offsets) > 0 { // the copy ends with the pause
		if err := p.keepOffsets(ctx, before); err != nil {
			return plan, fmt.Errorf("check the processor's offsets: %w", err)
		}
	}
	return plan, p.self.Record(happened.New(p.subject(before.Processor), m.Caller.User, change))
}

func runOf(p event.Processor) *event.ProcessorRun {
	return &event.ProcessorRun{ID: p.ID, Runners: p.Runners, Paused: p.Paused}
}
