package processor

import (
	"context"

	"loupe/actors/internal/entity"
	"loupe/actors/message"
	"loupe/journal/event"
	"loupe/journal/state"
)

// processor is the actor for a name. The journal says what should be; the actor keeps only what it has seen.
type processor struct {
	*shared
	self        *entity.Self
	parent      *entity.Self // only to address the environment's other actors
	name        string
	deployments map[string]deployment // by mode

	// The rest belongs to Receive.
	seen
	unsettled bool // the last turn left work for the next
	measuring bool
}

// seen is what is known of one processor of the name.
type seen struct {
	id        string
	attempt   uint64
	meter     meter
	workers   map[string]worker
	failure   string // of this attempt, which may not be journalled yet
	problem   string
	lastError string
}

func recoverProcessor(all *shared, parent, self *entity.Self, name string) *processor {
	p := &processor{shared: all, self: self, parent: parent, name: name, deployments: make(map[string]deployment), unsettled: true}
	for mode, platform := range all.platforms {
		p.deployments[mode] = platform.deployment(p)
	}
	p.tick()
	return p
}

func (p *processor) Receive(msg any) {
	switch m := msg.(type) {
	case wake:
	case *message.CreateProcessor:
		p.command(m, &m.Call, m.DryRun, func(ctx context.Context) (message.Plan[message.ProcessorView], error) { return p.create(ctx, m) })
	case *message.ChangeProcessor:
		p.command(m, &m.Call, m.DryRun, func(ctx context.Context) (message.Plan[message.ProcessorView], error) { return p.change(ctx, m) })
	case *message.GetProcessor:
		p.measure(m, func() {
			if view, _ := p.View(); view != nil && view.ID == m.ID {
				p.self.Publish()
				m.Reply(view.ShownTo(m.Caller))
			} else {
				m.Fail(message.NoSuchProcessor(m.ID))
			}
		})
	case *message.GetProcessorLogs:
		entity.Go(p.self, m, func(ctx context.Context) ([]message.ProcessorLogLine, error) { return p.logs(ctx, m) }, m.Answer)
	case *message.ReportWorker:
		p.hearWorker(m)
	default:
		entity.Unexpected(m)
	}
}

func (p *processor) stored() (stored state.Processor, exists bool) {
	stored = entity.Slice(p.self, func(e state.Environment) state.Processor { return e.Processors[p.name] })
	return stored, stored.ID != ""
}

func (p *processor) storedAs(id string) (state.Processor, error) {
	if stored, _ := p.stored(); stored.ID == id {
		return stored, nil
	}
	return state.Processor{}, message.NoSuchProcessor(id)
}

// current is stored for Receive. It forgets what was seen of an earlier processor, or attempt.
func (p *processor) current() (state.Processor, bool) {
	stored, exists := p.stored()
	if p.id != stored.ID {
		p.seen = seen{id: stored.ID, workers: make(map[string]worker)}
	}
	if p.attempt != stored.Attempt {
		p.attempt, p.failure, p.lastError = stored.Attempt, "", ""
	}
	return stored, exists
}

// runs is false in a read-only environment, since runners write.
func (p *processor) runs(stored state.Processor) bool {
	return stored.Runs() && p.self.Writable() == nil
}

func (p *processor) subject(definition event.Processor) event.Subject {
	return event.ProcessorSubject(p.Environment.Name, p.name, definition.Layout.Topics())
}

func (p *processor) deploymentOf(stored state.Processor) (deployment, error) {
	if d, ok := p.deployments[stored.Mode]; ok {
		return d, nil
	}
	return nil, notConfigured(stored.Mode)
}

func (p *processor) logs(ctx context.Context, m *message.GetProcessorLogs) ([]message.ProcessorLogLine, error) {
	stored, err := p.storedAs(m.ID)
	if err != nil {
		return nil, err
	} else if err := m.Caller.RequireOnSources(stored.Processor); err != nil {
		return nil, err
	}
	d, err := p.deploymentOf(stored)
	if err != nil {
		return nil, err
	}
	return d.logs(ctx, stored)
}

func (p *processor) tick() {
	if p.unsettled && !p.self.Busy() {
		p.catchUp()
	}
	if !p.measuring {
		p.measuring = true
		p.measure(nil, func() { p.measuring = false })
	}
	p.expireWorkers()
	p.self.After(p.Environment.PollInterval, p.tick)
}

// fail stops the processor, unless the attempt is over.
func (p *processor) fail(attempt uint64, reason string) {
	if stored, _ := p.current(); stored.Attempt == attempt && stored.Runs() && p.failure == "" {
		p.failure = reason
		p.catchUp()
	}
}

// catchUp finishes what a crash or an error left undone.
func (p *processor) catchUp() {
	attempt, failure := p.attempt, p.failure
	entity.Turn(p.self, nil, func(ctx context.Context) (message.Done, error) {
		if stored, _ := p.stored(); failure != "" && stored.Attempt == attempt && stored.Runs() {
			failed := event.ProcessorFailed.New(p.subject(stored.Processor), event.Loupe, event.ProcessorFailure{ID: stored.ID, Reason: failure})
			if err := p.self.Record(failed); err != nil {
				return message.Done{}, err
			}
		}
		if err := p.settle(ctx); err != nil {
			return message.Done{}, err
		}
		return message.Done{}, p.deploy(ctx)
	}, func(_ message.Done, err error) { p.noteOutcome(err) })
}

func (p *processor) noteOutcome(err error) {
	stored, _ := p.current()
	p.unsettled = err != nil || p.failure != "" && stored.Runs() || len(p.self.OpenRequests()) > 0
	if p.problem = ""; err != nil {
		p.problem = err.Error()
	}
}

// deploy makes the runners agree with the journal. It belongs in a turn.
func (p *processor) deploy(ctx context.Context) error {
	stored, exists := p.stored()
	if !exists || stored.Deleting {
		return nil
	}
	d, err := p.deploymentOf(stored)
	if err != nil {
		return err
	} else if !p.runs(stored) {
		return d.apply(ctx, stored, 0)
	}
	return d.apply(ctx, stored, stored.Runners)
}

// command runs a change in a turn. Once it is journalled, the runners follow, now or at a later poll.
func (p *processor) command(asked message.Asked, call *message.Call[message.Plan[message.ProcessorView]], dryRun bool,
	work func(context.Context) (message.Plan[message.ProcessorView], error),
) {
	var deployErr error
	entity.Turn(p.self, asked, func(ctx context.Context) (message.Plan[message.ProcessorView], error) {
		plan, err := work(ctx)
		if err == nil && !dryRun {
			deployErr = p.deploy(ctx)
			p.tendOffsets(ctx)
		}
		return plan, err
	}, func(plan message.Plan[message.ProcessorView], err error) {
		switch {
		case err == nil && !dryRun:
			p.noteOutcome(deployErr)
		case len(p.self.OpenRequests()) > 0:
			p.noteOutcome(err)
		}
		if deployErr != nil && plan.Before != nil { // a new one's id must reach its creator, and its view has the problem
			err = message.Unsettled.Errorf("processor %q was changed, but its runners have yet to follow: %w", p.name, deployErr)
		}
		p.self.Publish()
		call.Answer(plan, err)
	})
}

// ask puts a question to one of the environment's other actors.
func ask[R any](ctx context.Context, p *processor, caller message.Caller, question message.Question[R]) (R, error) {
	return message.Ask(ctx, caller, question, p.parent.Sibling(question.To()).Put)
}

// steward acts in a user's name on what belongs to a processor, which needs no rights of the user's own.
func (p *processor) steward(user string) message.Caller {
	return message.Caller{User: user, Environment: p.Environment.Name, Grants: message.Admin.Grants()}
}
